"""The peers of main.rs. Reads lines of `work size peer`, and answers each with the seconds that
one call takes until the device has finished, or with 0 if this machine lacks the peer. All peers
get the same input, and each result must agree with the first."""

import ctypes
import ctypes.util
import math
import statistics
import sys
import time
from collections.abc import Callable
from functools import cache, lru_cache, partial
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import numpy as np

CALLS = 5
# Of long results, one element in this many is compared.
STRIDE = 1009

Works = dict[str, Callable[..., Any]]

FIRST_RESULTS: dict[str, Any] = {}


@cache
def floats(count: int) -> Any:
    return np.random.default_rng(1).random(count, dtype=np.float32)


def factors(work: str, flat: Any) -> list[Any]:
    """As they are stored, which is transposed for each `t` of the layout."""
    _, name, *sizes, layout = work.split("-")
    batch, m, k, n = map(int, sizes)
    a, b = flat[: batch * m * k], flat[-batch * k * n :]
    sides = [
        (k, m) if layout[0] == "t" else (m, k),
        (n, k) if layout[1] == "t" else (k, n),
    ]
    front = (batch,) if batch > 1 else ()
    dtype = name.replace("f", "float")
    return [x.astype(dtype).reshape(front + side) for x, side in zip((a, b), sides)]


@lru_cache(maxsize=1)
def inputs(work: str, size: int) -> list[Any]:
    flat, rows = floats(size), math.isqrt(size // 2)
    wide, half = flat.reshape(rows, 2 * rows), flat[: size // 2]
    if work.startswith("sum-narrow"):
        return [flat.reshape(-1, 8)]
    if work.startswith("product"):
        return factors(work, flat)
    if work == "gather":
        random = np.random.default_rng(2)
        return [half, random.integers(len(half), size=len(half), dtype=np.int32)]
    if work == "k-means":
        points = flat[: 1_000_000 * size // 2**27 * 32].reshape(-1, 32)
        return [points, points[:64]]
    if work == "gradients":
        noise = floats(4096**2).reshape(4096, 4096)
        return [noise + noise.T - 1 + 100 * np.eye(4096, dtype=np.float32), flat[:4096]]
    others = {
        "argsort": [half],
        "small-sort": [flat[:4096]],
        "add-row": [wide, wide[0]],
        "small": [flat[:4096], flat[4096:8192]],
    }
    return others.get(work, [flat if work in ("filter", "histogram", "top") else wide])


def gradients(xp: Any, a: Any, b: Any) -> Any:
    x, r, p = xp.zeros_like(b), b + 0, b + 0
    rr = r @ r
    for _ in range(10):
        ap = a @ p
        step = rr / (p @ ap)
        x += step * p
        r -= step * ap
        following = r @ r
        p = r + following / rr * p
        rr = following
    return x


def nearest(points: Any, centres: Any) -> Any:
    return ((centres * centres).sum(1) - 2 * (points @ centres.T)).argmin(1)


def shared_works(xp: Any) -> Works:
    return {
        "sum-wide-0": lambda a: a.sum(0),
        "sum-wide-1": lambda a: a.sum(1),
        "sum-narrow-0": lambda a: a.sum(0),
        "sum-narrow-1": lambda a: a.sum(1),
        "argmax": lambda a: a.argmax(1),
        "gather": lambda a, indices: a[indices],
        "argsort": lambda a: xp.argsort(a),
        "add-row": lambda a, row: a + row,
        "product-nn": lambda a, b: a @ b,
        "product-nt": lambda a, b: a @ b.swapaxes(-1, -2),
        "product-tn": lambda a, b: a.swapaxes(-1, -2) @ b,
        "product-tt": lambda a, b: a.swapaxes(-1, -2) @ b.swapaxes(-1, -2),
        "filter": lambda a: a[a > 0.5],
        "gradients": partial(gradients, xp),
        "small": lambda a, b: 2 * a + b * a - 1,
    }


def numpy_works(xp: Any) -> Works:
    """For NumPy and for CuPy."""

    def softmax(a: Any) -> Any:
        e = xp.exp(a - a.max(1, keepdims=True))
        return e / e.sum(1, keepdims=True)

    def k_means(points: Any, centres: Any) -> Any:
        labels, sums = nearest(points, centres), xp.zeros_like(centres)
        xp.add.at(sums, labels, points)
        return sums / xp.bincount(labels, minlength=len(centres))[:, None]

    return shared_works(xp) | {
        "transpose": lambda a: xp.ascontiguousarray(a.T),
        "softmax": softmax,
        "standardise": lambda a: (a - a.mean(0)) / a.std(0),
        "histogram": lambda a: xp.histogram(a, 256, (0, 1))[0],
        "small-sort": lambda a: xp.sort(a),
        "top": lambda a: xp.sort(xp.partition(a, -100)[-100:])[::-1],
        "k-means": k_means,
    }


def torch_works(torch: Any, peer: str) -> Works:
    def softmax(a: Any) -> Any:
        e = (a - a.amax(1, keepdim=True)).exp()
        return e / e.sum(1, keepdim=True)

    def k_means(points: Any, centres: Any) -> Any:
        if peer == "torch.cdist":
            labels = torch.cdist(points, centres).argmin(1)
        else:
            labels = nearest(points, centres)
        sums = torch.zeros_like(centres).index_add_(0, labels, points)
        return sums / torch.bincount(labels, minlength=len(centres))[:, None]

    return shared_works(torch) | {
        "transpose": lambda a: a.T.contiguous(),
        "softmax": (lambda a: a.softmax(1)) if peer == "torch.softmax" else softmax,
        "standardise": lambda a: (a - a.mean(0)) / a.std(0, correction=0),
        "histogram": lambda a: a.histc(256, 0, 1),
        "small-sort": lambda a: a.sort().values,
        "top": lambda a: a.topk(100).values,
        "k-means": k_means,
    }


Job = tuple[Callable[[], Any], Callable[[], Any], Callable[[Any], Any]]


@cache
def opencl_queue() -> Any:
    cl = import_module("pyopencl")
    devices = (d for platform in cl.get_platforms() for d in platform.get_devices())
    device = next(d for d in devices if d.name.strip() == sys.argv[1].strip())
    return cl.CommandQueue(cl.Context([device]))


def clblast_product(work: str, host: list[Any]) -> Job | None:
    """Its routine for a vector, a matrix or a batch. None of them adds halves as floats."""
    _, name, *sizes, layout = work.split("-")
    try:
        library = ctypes.CDLL(ctypes.util.find_library("clblast") or "libclblast.so.1")
    except OSError:
        return None
    if name == "f16" or find_spec("pyopencl") is None:
        return None
    batch, m, k, n = map(int, sizes)
    queue, arrays = opencl_queue(), import_module("pyopencl.array")
    a, b = (arrays.to_device(queue, x) for x in host)
    c = arrays.zeros(queue, batch * m * n, a.dtype)
    letter, number = ("S", ctypes.c_float) if name == "f32" else ("D", ctypes.c_double)
    size, row_major, plain = ctypes.c_size_t, 101, 111

    def at(x: Any, *steps: int) -> list[Any]:
        return [ctypes.c_void_p(x.data.int_ptr), size(0), *map(size, steps)]

    turned = [plain + (it == "t") for it in layout]
    if batch == 1 and 1 in (m, n):
        matrix, vector = (a, b) if n == 1 else (b, a)
        # A vector times a matrix is the transposed matrix times that vector.
        turn = turned[0] if n == 1 else 2 * plain + 1 - turned[1]
        routine, front = "gemv", [turn, *map(size, matrix.shape), number(1)]
        front += at(matrix, matrix.shape[1]) + at(vector, 1) + [number(0)] + at(c, 1)
    else:
        count = 1 if batch == 1 else 2
        routine, front = "gemm", [*turned, size(m), size(n), size(k), number(1)]
        front += at(a, *(a.shape[-1], m * k)[:count])
        front += at(b, *(b.shape[-1], k * n)[:count])
        front += [number(0), *at(c, *(n, m * n)[:count])]
        if batch > 1:
            routine, front = "gemmStridedBatched", [*front, size(batch)]
    function, handle = (
        library[f"CLBlast{letter}{routine}"],
        ctypes.c_void_p(queue.int_ptr),
    )

    # The default keeps the factors, of which `front` has only the handles.
    def call(kept: object = (a, b)) -> Any:
        status = function(row_major, *front, ctypes.byref(handle), None)
        if status != 0:
            raise RuntimeError(f"CLBlast's {routine} failed with status {status}")
        return c

    return call, queue.finish, lambda x: x


def make_job(work: str, host: list[Any], peer: str) -> Job | None:
    """The call, the wait for it, and the way back to the host."""
    if peer == "CLBlast":
        return clblast_product(work, host)
    if work.startswith("product"):
        work = "product" + work[-3:]
    if peer == "NumPy":
        return partial(numpy_works(np)[work], *host), lambda: None, lambda x: x
    module = "cupy" if peer == "CuPy" else "torch"
    if "NVIDIA" not in sys.argv[1] or find_spec(module) is None:
        return None
    xp = import_module(module)
    if peer == "CuPy":
        call = partial(numpy_works(xp)[work], *map(xp.asarray, host))
        return call, xp.cuda.Device().synchronize, xp.asnumpy
    xp.backends.cuda.matmul.allow_tf32 = False
    function = torch_works(xp, peer)[work]
    arrays = [xp.from_numpy(array).cuda() for array in host]
    if peer == "torch.compile":
        try:
            function = xp.compile(function, dynamic=False)
            function(*arrays)
        except RuntimeError as error:
            print(f"torch.compile: {str(error)[:200]}", file=sys.stderr)
            return None
    return partial(function, *arrays), xp.cuda.synchronize, lambda x: x.cpu().numpy()


@lru_cache(maxsize=4)
def checked_job(work: str, size: int, peer: str) -> Job | None:
    host = inputs(work, size)
    job = make_job(work, host, peer)
    if job is not None:
        # PyOpenCL cannot download an array with gaps.
        result = (job[0]().get() if peer == "CLBlast" else job[0]()).reshape(-1)
        got = job[2](result[:: STRIDE if len(result) > STRIDE**2 else 1])
        # Equal keys may come in any order.
        got = host[0][got] if work == "argsort" else got
        first: Any = FIRST_RESULTS.setdefault(work, got)
        np.testing.assert_allclose(got, first, 2e-3, 2e-3, err_msg=f"{work}: {peer}")
    return job


def seconds(job: Job) -> float:
    call, wait, _ = job
    wait()
    start = time.perf_counter()
    call()
    wait()
    return time.perf_counter() - start


def main() -> None:
    for line in sys.stdin:
        work, size, peer = line.split()
        job = checked_job(work, int(size), peer)
        times = [seconds(job) for _ in range(CALLS + 1)][1:] if job else [0]
        print(statistics.median(times))


main()
