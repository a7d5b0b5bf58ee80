"""PARDISO's side: `pardiso.py MATRIX.mtx REPEATS VARIANT` prints one line of JSON."""

import ctypes
import json
import sys
import time
from pathlib import Path
from statistics import median

import numpy as np
import scipy.io
import scipy.sparse
from numpy.typing import NDArray

POSITIVE_DEFINITE = 2
ANALYSE, FACTORISE, SOLVE = 11, 22, 33


def main(matrix_file: str, repeats: int, variant: str) -> None:
    """Times one variant of the factorisation: `classic` or `two-level`."""
    library = ctypes.CDLL(str(next(Path(sys.prefix, "lib").glob("libmkl_rt.so*"))))
    upper = scipy.sparse.triu(scipy.io.mmread(matrix_file), format="csr")
    upper.sort_indices()
    order = upper.shape[0]
    handle, options = np.zeros(64, np.int64), np.zeros(64, np.int32)
    options[0] = 1  # These options are given.
    options[1] = 2  # METIS.
    options[23] = variant == "two-level"
    options[34] = 1  # Indices count from 0.
    right, solution, error = np.ones(order), np.zeros(order), np.zeros(1, np.int32)
    starts, columns = upper.indptr.astype(np.int32), upper.indices.astype(np.int32)

    def milliseconds(phase: int) -> float:
        one, quiet, kind, task, rows = (
            np.array([number], np.int32) for number in (1, 0, POSITIVE_DEFINITE, phase, order)
        )
        arrays: list[NDArray[np.generic]] = [
            handle,
            one,
            one,
            kind,
            task,
            rows,
            upper.data,
            starts,
            columns,
        ]
        arrays += [np.zeros(order, np.int32), one, options, quiet, right, solution, error]
        start = time.perf_counter()
        library.pardiso(*(array.ctypes.data_as(ctypes.c_void_p) for array in arrays))
        if error[0] != 0:
            sys.exit(f"PARDISO failed in phase {phase} with error {error[0]}")
        return 1e3 * (time.perf_counter() - start)

    answer = {"analysis": milliseconds(ANALYSE)}
    milliseconds(FACTORISE)
    times = [(milliseconds(FACTORISE), milliseconds(SOLVE)) for _ in range(repeats)]
    answer["factorisation"], answer["solve"] = map(median, zip(*times, strict=True))
    print(json.dumps(answer | {"sum": solution.sum()}))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), sys.argv[3])
