"""PyOpenCL's turns at the transfers and the temporary. Each input line is `WORK WORDS`."""

import sys
import time
import warnings
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import numpy.typing as npt
import pyopencl as cl
import pyopencl.tools

Words = npt.NDArray[np.uint32]

SOURCE = """kernel void tally(global uint *temporary, global uint *sums, uint n) {
    size_t i = get_global_id(0);
    temporary[i] = n + i;
    sums[i] += temporary[i];
}"""
ITEMS = 64
TEMPORARIES = 50

warnings.simplefilter("ignore", cl.CompilerWarning)
device = next(
    d for p in cl.get_platforms() for d in p.get_devices() if d.name == sys.argv[1]
)
context = cl.Context([device])
queue = cl.CommandQueue(context)
tally = cl.Program(context, SOURCE).build().tally
tally.set_scalar_arg_dtypes([None, None, np.uint32])
pool = cl.tools.MemoryPool(cl.tools.ImmediateAllocator(queue))


def allocate(size: int) -> Any:
    return cl.Buffer(context, cl.mem_flags.READ_WRITE, size)


@cache
def operands(words: int) -> tuple[Words, Words, Any]:
    """Random data, room to read it back, and a buffer that holds it."""
    data = np.random.default_rng(1).integers(1 << 32, size=words, dtype=np.uint32)
    buffer = allocate(data.nbytes)
    cl.enqueue_copy(queue, buffer, data)
    return data, ~data, buffer


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def write(words: int) -> float:
    data, back, buffer = operands(words)
    cl.enqueue_fill_buffer(queue, buffer, np.uint32(0), 0, data.nbytes).wait()
    seconds = timed(lambda: cl.enqueue_copy(queue, buffer, data))
    cl.enqueue_copy(queue, back, buffer)
    assert np.array_equal(back, data)
    return seconds


def read(words: int) -> float:
    data, back, buffer = operands(words)
    back.fill(0)
    seconds = timed(lambda: cl.enqueue_copy(queue, back, buffer))
    assert np.array_equal(back, data)
    return seconds


def download(words: int) -> float:
    data, _, buffer = operands(words)
    start = time.perf_counter()
    fresh = np.empty_like(data)
    cl.enqueue_copy(queue, fresh, buffer)
    seconds = time.perf_counter() - start
    assert np.array_equal(fresh, data)
    return seconds


def temporary(words: int, allocator: Callable[[int], Any]) -> float:
    found = np.zeros(ITEMS, dtype=np.uint32)
    sums = allocate(found.nbytes)
    cl.enqueue_copy(queue, sums, found)
    start = time.perf_counter()
    for n in range(TEMPORARIES):
        tally(queue, (ITEMS,), None, allocator(4 * words), sums, n)
    queue.finish()
    seconds = time.perf_counter() - start
    cl.enqueue_copy(queue, found, sums)
    assert list(found) == [sum(range(i, i + TEMPORARIES)) for i in range(ITEMS)]
    return seconds / TEMPORARIES


WORK: dict[str, Callable[[int], float]] = {
    "write": write,
    "read": read,
    "download": download,
    "temporary": lambda words: temporary(words, allocate),
    "pooled": lambda words: temporary(words, pool),
}

for line in sys.stdin:
    name, length = line.split()
    print(f"{WORK[name](int(length)):.9f}")
