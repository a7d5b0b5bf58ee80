"""The sparse Cholesky solver that the stepper uses."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import Floats, Sparse, floats
from .errors import MatrixError


class Cholesky:
    """The factor of a symmetric positive definite SciPy matrix, given with both triangles."""

    def __init__(self, matrix: Sparse) -> None:
        triplets = _triplets(matrix)
        self._order, self._factor = triplets[0], _native.Cholesky(triplets)

    def factorise(self, matrix: Sparse) -> None:
        """Factorises a matrix with the same pattern, in the order that has been found."""
        self._factor.factorise(_triplets(matrix))

    def solve(self, b: ArrayLike) -> Floats:
        """The ``x`` of ``A x = b``, for a vector or for each column of an array."""
        given = floats(b, "b")
        if given.ndim not in (1, 2) or len(given) != self._order:
            raise MatrixError(f"b has the shape {given.shape}, but needs {self._order} rows")
        return self._factor.solve(given.T.ravel(), self._order).reshape(given.T.shape).T

    @property
    def log_determinant(self) -> float:
        """The natural logarithm of the determinant."""
        return self._factor.log_determinant()


def _triplets(matrix: Sparse) -> tuple[int, NDArray[np.uintp], NDArray[np.uintp], Floats]:
    from scipy.sparse import coo_array

    try:
        entries = coo_array(matrix)
    except (TypeError, ValueError) as error:
        raise MatrixError(f"the matrix must be a sparse or dense array: {error}") from None
    if entries.shape != entries.shape[:1] * 2:
        raise MatrixError(f"the matrix has the shape {entries.shape}, but must be square")
    rows, columns = (it.astype(np.uintp) for it in (entries.row, entries.col))
    return entries.shape[0], rows, columns, floats(entries.data, "the matrix")
