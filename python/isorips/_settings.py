"""Checks the options of a persistence call."""

from __future__ import annotations

import math
import operator
from collections.abc import Collection
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from isorips._running import thread_count

if TYPE_CHECKING:
    from isorips._core_baseline import Settings

MAX_DIMENSION = 10_000

# Flags of `_native.core.Route`, by which tests and benchmarks overrule the choice of route.
route = 0


def whole_number(name: str, value: int, least: int) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be an integer, not {value!r}") from None
    if number < least:
        raise ValueError(f"{name} must be at least {least}, not {number}")
    return number


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    if value not in choices:
        raise ValueError(f"unknown {name} {value!r}; choose from {', '.join(choices)}")


@lru_cache(maxsize=16)
def _is_small_prime(number: int) -> bool:
    return 2 <= number < 65536 and all(number % k for k in range(2, math.isqrt(number) + 1))


def check_filtration(
    maxdim: int, threshold: float, coeff: int, names: tuple[str, str] = ("maxdim", "coeff")
) -> tuple[int, float, int]:
    """`names` are what the caller's users know `maxdim` and `coeff` by."""
    maxdim = whole_number(names[0], maxdim, 0)
    if maxdim > MAX_DIMENSION:
        raise ValueError(f"{names[0]} must be at most {MAX_DIMENSION}, not {maxdim}")
    threshold = float(threshold)
    if math.isnan(threshold):
        raise ValueError("threshold is NaN; use inf for no threshold")
    if not (2 <= coeff < 65536 and coeff == int(coeff) and _is_small_prime(int(coeff))):
        raise ValueError(f"{names[1]} must be a prime below 65536, not {coeff!r}")
    return maxdim, threshold, int(coeff)


def threads_for(data: Any, maxdim: int, n_jobs: int | None) -> int:
    """A small input never starts threads, so the cores are not even counted."""
    small = maxdim <= 2 and data.ndim == 2 and data.shape[0] <= 64
    return 1 if small and n_jobs is None else thread_count(n_jobs)


def check_memory_limit(memory_limit: float | None) -> int:
    """Bytes, or 0 for most of what is available."""
    if memory_limit is None:
        return 0
    if not memory_limit >= 1:
        raise ValueError(f"memory_limit must be a positive number of bytes, not {memory_limit!r}")
    return int(min(memory_limit, 2**62))


def engine_settings(maxdim: int, threshold: float, coeff: int) -> Settings:
    maxdim, threshold, coeff = check_filtration(maxdim, threshold, coeff)
    return {"maxdim": maxdim, "threshold": threshold, "coeff": coeff, "route": route}
