"""From correlations to distances, with ripser.py's checks and messages."""

import warnings

import numpy as np
from numpy.typing import ArrayLike, NDArray

from isorips._inputs import as_reals


def correlation_to_distance(C: ArrayLike, check_input: bool = True) -> NDArray[np.float64]:
    """`sqrt(2 * (1 - C))`: the distances between unit vectors whose correlations are `C`.

    Values are clipped to [-1, 1], and the diagonal is 0. With `check_input`, a matrix that is not
    square and symmetric, or that is over 0.05 out of range, is a `ValueError`; a smaller excess,
    or a diagonal other than 1, gives a `RuntimeWarning`.
    """
    correlations = as_reals(C).astype(np.float64, copy=False)
    if check_input:
        _check(correlations)
    distances: NDArray[np.float64] = np.sqrt(2 - 2 * correlations.clip(-1, 1))
    np.fill_diagonal(distances, 0)
    return distances


def _check(matrix: NDArray[np.float64]) -> None:
    if matrix.ndim != 2:
        raise ValueError(f"Input must be a 2D matrix, got a {matrix.ndim}D array instead.")
    if len(matrix) != len(matrix.T):
        raise ValueError(f"Matrix must be square (n x n), got shape {matrix.shape}.")
    if not np.allclose(matrix, matrix.T, atol=1e-5):
        raise ValueError("Matrix must be symmetric; C_ij must equal C_ji")
    largest = np.abs(matrix).max(initial=0)
    if largest > 1.05:
        raise ValueError(
            "Values are significantly outside the valid correlation bounds [-1,1]. Ensure you are "
            "passing a correlation matrix, not a covariance or raw data matrix."
        )
    if largest > 1:
        _warn(
            "Some values are slightly outside the valid correlation bounds [-1,1]. For "
            "floating-point precision, these values have been clipped."
        )
    if not np.allclose(matrix.diagonal(), 1, atol=1e-3):
        _warn("The matrix diagonal elements deviate from 1.0. Ensure this is a correlation matrix.")


def _warn(message: str) -> None:
    warnings.warn(message, RuntimeWarning, stacklevel=4)
