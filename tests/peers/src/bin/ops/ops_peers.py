"""The peers of main.rs. Reads lines of `work size peer`, and answers each with the seconds that
one call takes until the device has finished, or with 0 if this machine lacks the peer."""

import ctypes
import ctypes.util
import statistics
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.util import find_spec
from typing import Any

import numpy as np
import pyopencl as cl
import pyopencl.array as cl_array
from pyopencl.algorithm import RadixSort
from pyopencl.elementwise import ElementwiseKernel
from pyopencl.scan import InclusiveScanKernel
from pyopencl.tools import ImmediateAllocator, MemoryPool

CALLS = 5
# Of long results, one element in this many is checked.
STRIDE = 1009

DEVICE = next(
    device
    for platform in cl.get_platforms()
    for device in platform.get_devices()
    if device.name.strip() == sys.argv[1].strip()
)
CONTEXT = cl.Context([DEVICE])
QUEUE = cl.CommandQueue(CONTEXT)
POOL = MemoryPool(ImmediateAllocator(QUEUE))


@dataclass
class Job:
    call: Callable[[], Any]
    wait: Callable[[], Any]
    to_host: Callable[[Any], Any]
    # Runs before each call, outside the time.
    prepare: Callable[[], Any] = lambda: None


@lru_cache(maxsize=1)
def floats(count: int) -> Any:
    return np.random.default_rng(1).random((2, count), dtype=np.float32)


@lru_cache(maxsize=1)
def problem(work: str, size: int) -> tuple[Any, Any, Any]:
    """Two random inputs, and every STRIDE-th element (or row) of the right answer."""
    if work == "sort":
        keys = np.random.default_rng(2).integers(-(2**31), 2**31, size, dtype=np.int32)
        return keys, keys, np.sort(keys)[::STRIDE]
    if work == "matmul":
        a, b = floats(size * size).reshape(2, size, size)
        return a, b, a[::STRIDE].astype(np.float64) @ b
    a, b = floats(size)
    answers: dict[str, Callable[[], Any]] = {
        "sum": lambda: a.sum(dtype=np.float64),
        "dot": lambda: (a * b).sum(dtype=np.float64),
        "fused": lambda: (2 + b[::STRIDE]) * a[::STRIDE] - 1,
        "scan": lambda: a.cumsum(dtype=np.float64)[::STRIDE],
    }
    return a, b, answers[work]()


def upload(array: Any) -> Any:
    return cl_array.to_device(QUEUE, array, allocator=POOL)


def opencl_job(call: Callable[[], Any]) -> Job:
    return Job(
        call, QUEUE.finish, lambda x: x.get() if isinstance(x, cl_array.Array) else x
    )


def pyopencl(work: str, a: Any, b: Any) -> Job:
    x, y = upload(a), upload(b)
    if work == "scan":
        scan = InclusiveScanKernel(CONTEXT, np.float32, "a + b", neutral="0")
        return opencl_job(lambda: scan(x, y, allocator=POOL, queue=QUEUE))
    if work == "sort":
        sort = RadixSort(CONTEXT, "int *x", "(uint)x[i] ^ 0x80000000u", ["x"])
        return opencl_job(
            lambda: sort(x, key_bits=32, queue=QUEUE, allocator=POOL)[0][0]
        )
    calls: dict[str, Callable[[], Any]] = {
        "sum": lambda: cl_array.sum(x).get(),
        "dot": lambda: cl_array.dot(x, y).get(),
        "fused": lambda: 2 * x + y * x - 1,
    }
    return opencl_job(calls[work])


def elementwise_kernel(work: str, a: Any, b: Any) -> Job:
    x, y, out = upload(a), upload(b), upload(a)
    parameters = "float *out, const float *a, const float *b"
    kernel = ElementwiseKernel(
        CONTEXT, parameters, "out[i] = 2 * a[i] + b[i] * a[i] - 1"
    )
    return Job(lambda: kernel(out, x, y), QUEUE.finish, lambda _: out.get())


def clblast(work: str, a: Any, b: Any) -> Job | None:
    try:
        library = ctypes.CDLL(ctypes.util.find_library("clblast") or "libclblast.so.1")
    except OSError:
        return None
    x, y, out = upload(a), upload(b), upload(a if work == "matmul" else a[:1])
    queue = ctypes.c_void_p(QUEUE.int_ptr)
    n, zero, one = ctypes.c_size_t(len(a)), ctypes.c_size_t(0), ctypes.c_size_t(1)

    def at(array: Any) -> tuple[Any, Any]:
        return ctypes.c_void_p(array.data.int_ptr), zero

    def call() -> Any:
        end = ctypes.byref(queue), None
        if work == "sum":
            status = library.CLBlastSsum(n, *at(out), *at(x), one, *end)
        elif work == "dot":
            status = library.CLBlastSdot(n, *at(out), *at(x), one, *at(y), one, *end)
        else:
            row_major, plain = 101, 111
            product = (
                ctypes.c_float(1),
                *at(x),
                n,
                *at(y),
                n,
                ctypes.c_float(0),
                *at(out),
                n,
            )
            status = library.CLBlastSgemm(
                row_major, plain, plain, n, n, n, *product, *end
            )
        if status != 0:
            raise RuntimeError(f"CLBlast's {work} failed with status {status}")
        return out if work == "matmul" else out.get()

    return opencl_job(call)


@cache
def has_cuda(module: str) -> bool:
    return "NVIDIA" in DEVICE.platform.name and find_spec(module) is not None


def pytorch(work: str, a: Any, b: Any) -> Job | None:
    if not has_cuda("torch"):
        return None
    import torch

    torch.backends.cuda.matmul.allow_tf32 = False
    x, y = torch.from_numpy(a).cuda(), torch.from_numpy(b).cuda()
    calls: dict[str, Callable[[], Any]] = {
        "sum": lambda: x.sum().item(),
        "dot": lambda: x.dot(y).item(),
        "fused": lambda: 2 * x + y * x - 1,
        "scan": lambda: x.cumsum(0),
        "matmul": lambda: x @ y,
    }
    return Job(
        calls[work], torch.cuda.synchronize, lambda x: torch.as_tensor(x).cpu().numpy()
    )


def cupy(work: str, a: Any, b: Any) -> Job | None:
    if not has_cuda("cupy"):
        return None
    import cupy as cp

    unsorted, keys = cp.asarray(a), cp.asarray(a)
    wait = cp.cuda.Device().synchronize
    return Job(keys.sort, wait, lambda _: keys.get(), lambda: cp.copyto(keys, unsorted))


PEERS: dict[str, Callable[[str, Any, Any], Job | None]] = {
    "PyOpenCL": pyopencl,
    "ElementwiseKernel": elementwise_kernel,
    "CLBlast": clblast,
    "PyTorch": pytorch,
    "CuPy": cupy,
}


@lru_cache(maxsize=3)
def checked_job(work: str, size: int, peer: str) -> Job | None:
    a, b, expected = problem(work, size)
    job = PEERS[peer](work, a, b)
    if job is not None:
        job.prepare()
        got = np.atleast_1d(job.to_host(job.call()))[::STRIDE]
        # Loose, since some peers add floats one after another. Sorting is exact.
        tolerance = 0 if work == "sort" else 1e-3
        np.testing.assert_allclose(got, expected, tolerance, tolerance, err_msg=peer)
    return job


def seconds(job: Job) -> float:
    job.prepare()
    job.wait()
    start = time.perf_counter()
    job.call()
    job.wait()
    return time.perf_counter() - start


def main() -> None:
    for line in sys.stdin:
        work, size, peer = line.split()
        job = checked_job(work, int(size), peer)
        print(
            statistics.median([seconds(job) for _ in range(CALLS + 1)][1:])
            if job
            else 0
        )


main()
