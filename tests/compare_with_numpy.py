"""Runs the cases that the random array tests have written (see tests/suite/array/expressions) with
NumPy, and compares its results with the device's."""

import json
import sys
from functools import partial
from typing import Any

import numpy as np


def own(dtype: str, value: Any) -> Any:
    """The tests convert each step's result to the type of the expression."""
    return np.asarray(value).astype(dtype)


def main() -> int:
    places = np.arange(70_000, dtype=np.int64)
    noise = (places * places + places // 7) % 1009 % 13 - 6
    count = failures = 0
    np.seterr(over="ignore")
    for path in sys.argv[1:]:
        with open(path, encoding="utf-8") as cases:
            for case in cases:
                dtype, code, shape, values = case.split("\t")
                names = {"np": np, "own": partial(own, dtype), "data": noise}
                expected = eval(code, names)
                got = np.reshape(json.loads(values), json.loads(shape))
                count += 1
                if not np.array_equal(got, expected):
                    failures += 1
                    print(f"{dtype} differs: {code}")
    print(f"{count} cases, {failures} differ from NumPy {np.__version__}")
    return int(failures > 0 or count == 0)


sys.exit(main())
