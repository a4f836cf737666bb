"""A fitted filter as a file of named arrays."""

import os
from dataclasses import asdict, dataclass
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from isorips._io import FilePath, starts_with
from isorips.text._embeddings import Embeddings
from isorips.text._filtering.judge import CENTRED, CHECKS, Judge, weight_count
from isorips.text._filtering.language import Language
from isorips.text._filtering.words import SLOTS
from isorips.text._numeric import MAGIC, ArrayFile, Vectors, map_arrays, typed, unit, write_arrays
from isorips.text._scoring import method_names

# Count the version up when a feature or a check changes its meaning.
_FORMAT, _VERSION = "isorips filter", 1
_SIDES = "source", "target"
_HUGE = 1e15  # no fitted number comes near it, and its square is still a float32
_PROBES = 32  # rows by which the vectors are known again


@dataclass(frozen=True)
class Fitted:
    languages: tuple[Language, Language]
    judge: Judge
    shape: tuple[str, ...]


def check_name(path: FilePath) -> None:
    if os.fspath(path).lower().endswith(".gz"):
        raise ValueError(f"{path}: a saved filter cannot be compressed; leave out the .gz")


def write(file: BinaryIO, fitted: Fitted, embeddings: tuple[Embeddings, Embeddings]) -> None:
    arrays: dict[str, NDArray[Any]] = {"centres": fitted.judge.centres, **fitted.judge.weights}
    for side, language, vectors in zip(_SIDES, fitted.languages, embeddings, strict=True):
        named = asdict(language) | {"probes": _probes(vectors)}
        arrays |= {f"{side} {name}": array for name, array in named.items()}
    write_arrays(file, {"format": _FORMAT, "version": _VERSION, "shape": fitted.shape}, arrays)


def read(path: FilePath, embeddings: tuple[Embeddings, Embeddings]) -> Fitted:
    os.stat(path)
    file = map_arrays(path, verify=True) if starts_with(path, MAGIC) else None
    if not file or not isinstance(file.settings, dict) or file.settings.get("format") != _FORMAT:
        raise ValueError(f"{path}: not a saved filter")
    if (version := file.settings.get("version")) != _VERSION:
        raise ValueError(
            f"{path}: the filter has format version {version}, and this isorips reads {_VERSION}"
        )
    try:
        fitted = _restored(file)
    except (KeyError, TypeError, ValueError) as error:
        raise ValueError(f"{path}: the file is damaged ({error})") from None
    for side, vectors in zip(_SIDES, embeddings, strict=True):
        then, now = file.arrays[f"{side} probes"], _probes(vectors)
        if then.shape != now.shape or not np.allclose(then, now, atol=1e-3):
            raise ValueError(
                f"{path} was fitted with other {side} vectors; give the same ones, with the same "
                "limit and normalisation"
            )
    return fitted


def _restored(file: ArrayFile) -> Fitted:
    arrays = {name: np.array(array) for name, array in file.arrays.items()}
    if not all((np.abs(array) < _HUGE).all() for array in arrays.values()):
        raise ValueError("a number is huge or not finite")
    shape = tuple(method_names(file.settings["shape"])) if file.settings["shape"] else ()
    weights = {c: typed(arrays, c, "f8", weight_count(c, len(shape))) for c in CHECKS}
    centres = typed(arrays, "centres", "f8", len(CENTRED), 2)
    if centres[:, 1].min() < 1 / _HUGE:
        raise ValueError("a spread is not positive")
    width = len(typed(arrays, "source offset", "f4", None))

    def language(side: str) -> Language:
        shapes: dict[str, tuple[int | None, ...]] = {
            "matrix": (typed(arrays, f"{side} probes", "f4", _PROBES, None).shape[1], width),
            "offset": (width,),
            "rarities": (SLOTS,),
            "surprises": (SLOTS,),
            "hubs": (None, width),
            "usual_hubness": (1,),
        }
        if (arrays[f"{side} rarities"] < 0).any():
            raise ValueError("a word's weight is negative")
        return Language(**{k: typed(arrays, f"{side} {k}", "f4", *v) for k, v in shapes.items()})

    return Fitted((language("source"), language("target")), Judge(centres, weights), shape)


def _probes(embeddings: Embeddings) -> Vectors:
    return unit(embeddings.vectors[np.linspace(0, len(embeddings) - 1, _PROBES).astype(int)])
