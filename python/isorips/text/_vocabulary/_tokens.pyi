from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

def composed(text: str) -> str: ...
def is_unspaced(token: str) -> bool: ...

class TokenLoop:
    def __init__(
        self, resolve: Callable[[str, bool], Sequence[int]], direct: dict[str, int] | None = None
    ) -> None: ...
    def encode(
        self, sentences: list[Any], first: int = 0
    ) -> tuple[NDArray[np.int32], NDArray[np.int64], int]: ...

class Rewriter:
    def __init__(
        self,
        fold: Callable[[str], str],
        entries: Iterable[tuple[str, str]] = (),
        prefix: str = "",
    ) -> None: ...
    def keys(self, texts: list[str]) -> list[str]: ...
    def rewrite(
        self, lines: list[str], share: float = 1.0, seed: int = 0, first: int = 0
    ) -> memoryview: ...
