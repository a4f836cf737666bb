"""The table of scoring methods, and those that need no vectors."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from isorips.text._scoring.base import Method, Pairs, Part, Words
from isorips.text._scoring.interpolation import Floats
from isorips.text._scoring.matching import WordMatch
from isorips.text._scoring.structure import DiagramMethod, MatrixMethod
from isorips.text._scoring.transport import Nearest, Transport
from isorips.text._vocabulary import copied_words, fold, is_plain, is_unspaced


@dataclass(frozen=True)
class Faults(Method):
    """The number of faults that are found in a target, over its number of words."""

    find: Callable[[Sequence[str], Sequence[str]], list[str]]
    needs_text = True

    def distances(self, pairs: Pairs) -> Floats:
        return np.array([len(self.find(s, t)) / len(t) for s, t in pairs.written])

    def parts(self, pair: Pairs, words: Words, distance: float) -> list[Part]:
        source, target = pair.written[0]
        return [Part(1 / len(target), None, fault) for fault in self.find(source, target)]


def _untranslated(source: Sequence[str], target: Sequence[str]) -> list[str]:
    """Words copied from the source, other than names and numbers."""
    copied = set(filter(is_plain, copied_words(source, target)))
    return [word for word in target if word in copied]


def _repeated(source: Sequence[str], target: Sequence[str]) -> list[str]:
    """Two words in a row that the target has had before, less as many as the source repeats."""

    def repeats(words: Sequence[str]) -> list[str]:
        first: dict[tuple[str, ...], int] = {}
        pairs: list[tuple[str, ...]] = list(pairwise(map(fold, words)))
        if not "".join(words).isascii():
            for i, (a, b) in enumerate(pairs):
                if len(a) == len(b) == 1 and is_unspaced(a):  # these may be one word, cut small
                    pairs[i] = tuple(words[i : i + 4])
        repeated = (i for i, pair in enumerate(pairs) if first.setdefault(pair, i) != i)
        return [" ".join(words[i : i + 2]) for i in repeated]

    return repeats(target)[len(repeats(source)) :]


@dataclass(frozen=True)
class Control(Method):
    """What the numbers of words alone can tell, from the shorter's and the longer's."""

    formula: Callable[[Floats, Floats], Floats]

    def distances(self, pairs: Pairs) -> Floats:
        a, b = pairs.sources.sizes.astype(np.float64), pairs.targets.sizes
        return self.formula(np.minimum(a, b), np.maximum(a, b))

    def parts(self, pair: Pairs, words: Words, distance: float) -> list[Part]:
        return [Part(distance, f"words: {len(words[0])}", f"words: {len(words[1])}")]


METHODS: dict[str, Method] = {
    **{name: MatrixMethod(name) for name in ("isdm", "osdm", "gsdm")},
    **{f"pd{dim}": DiagramMethod(dim, ordered=False) for dim in range(3)},
    **{f"opd{dim}": DiagramMethod(dim, ordered=True) for dim in range(3)},
    "clm": Transport(),
    "nearest": Nearest(),
    "matching": WordMatch(),
    "untranslated": Faults(_untranslated),
    "repeated": Faults(_repeated),
    "length": Control(lambda shorter, longer: np.log(longer / shorter)),
    "size": Control(lambda _, longer: longer),
}
CONTROLS = tuple(name for name, method in METHODS.items() if isinstance(method, Control))
DEFAULT_METHODS = ("isdm", "osdm", "opd0", "opd1", "length")
ENCODER_METHODS = ("clm", "nearest", *DEFAULT_METHODS)  # an encoder's languages share a space
INVERSE = "inverse_"  # before a method's name: minus one over its distance
_NAMES = [*METHODS, *(INVERSE + name for name, method in METHODS.items() if method.invertible)]


def is_method(name: object) -> bool:
    return name in _NAMES


def methods_behind(names: Iterable[str]) -> dict[str, Method]:
    """Those that must be computed for some scores, of which inverses have none of their own."""
    bases = (name.removeprefix(INVERSE) for name in names if is_method(name))
    return {name: METHODS[name] for name in bases}


def inverse(distances: Floats) -> Floats:
    """The paper's score, negated so that smaller is still closer. NaN for a distance of 0."""
    return -1 / np.where(distances > 0, distances, np.nan)


def method_names(methods: str | Iterable[str]) -> list[str]:
    """The methods asked for, checked and without repeats."""
    names = [methods] if isinstance(methods, str) else list(dict.fromkeys(methods))
    for name in names:
        if not is_method(name):
            raise ValueError(f"unknown method {name!r}; choose from {', '.join(METHODS)}")
    if not names:
        raise ValueError(f"no method was given; choose from {', '.join(METHODS)}")
    return names
