"""Dask's own collections in, and out: data frames of pairs, and bags of clouds."""

import atexit
import shutil
import tempfile
from collections.abc import Iterable
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from isorips import Persistence, persistence_batch
from isorips._extras import require
from isorips._io import FilePath
from isorips.distributed._pairs import scoring_options
from isorips.distributed._runs import library_threads, pack, task_threads, unpack
from isorips.distributed._vectors import Vectors, both_sides
from isorips.text._jobs import PairBatch, Scorer
from isorips.text._scoring import DEFAULT_METHODS, is_method, method_names


def score_frame(
    frame: Any,
    source_embeddings: Vectors,
    target_embeddings: Vectors,
    methods: str | Iterable[str] = DEFAULT_METHODS,
    *,
    source: str = "source",
    target: str = "target",
    scratch: FilePath | None = None,
    **options: Any,
) -> Any:
    """A Dask data frame with a further column for each method. Nothing is computed yet.

    Args:
        source, target: The columns of sentences. A missing sentence scores NaN.
        scratch: Where vectors that are in no .isovec file are saved as one. On several machines
            it must be a folder that all see. By default it is temporary, and lasts as long as
            this process.

    The other arguments are those of `score_files`. A combination finds its columns in the frame.
    """
    if not isinstance(frame, require("dask.dataframe", "dask").DataFrame):
        raise TypeError(f"expected a Dask data frame, not {type(frame).__name__}")
    options = scoring_options(options)
    terms = options["combination"].weights if options["combination"] else ()
    own = [name for name in terms if not is_method(name)]
    for name in (source, target, *own):
        if name not in frame.columns:
            there = ", ".join(map(str, frame.columns))
            raise ValueError(f"no column is named {name!r}; the columns are {there}")
    folder = _temporary_folder() if scratch is None else Path(scratch)
    folder.mkdir(parents=True, exist_ok=True)
    sides = [side.shared(folder) for side in both_sides(source_embeddings, target_embeddings)]
    scorer = Scorer(sides[0], sides[1], method_names(methods), options)
    names = [name for name in scorer.check(own) if name not in own]
    if taken := [name for name in names if name in frame.columns]:
        raise ValueError(f"the frame already has a column {taken[0]!r}; rename or drop it")
    score = partial(_score, pack(scorer), source, target, own, names)
    return frame.map_partitions(score, meta=frame._meta.assign(**dict.fromkeys(names, np.nan)))


def persistence_bag(clouds: Any, maxdim: int = 1, **options: Any) -> Any:
    """A Dask bag of each cloud's `Persistence`. A partition is one call of `persistence_batch`.

    The options are those of `persistence_batch`, but a task has one thread by default.
    """
    if not isinstance(clouds, require("dask.bag", "dask").Bag):
        raise TypeError(f"expected a Dask bag, not {type(clouds).__name__}")
    options["n_jobs"] = task_threads(options.get("n_jobs"))
    persistence_batch([], maxdim, **options)  # a wrong option is refused now
    return clouds.map_partitions(partial(_persistence, maxdim, options))


@cache
def _temporary_folder() -> Path:
    folder = tempfile.mkdtemp(prefix="isorips-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)


def _score(
    parcel: bytes, source: str, target: str, own: list[str], names: list[str], rows: Any
) -> Any:
    scorer = unpack(parcel)
    sources, targets = (
        rows[name].to_numpy(object, na_value="").tolist() for name in (source, target)
    )
    numbers = {name: rows[name].to_numpy(np.float64, na_value=np.nan) for name in own}
    batch = PairBatch(rows.index, [], sources, targets, None, numbers, "the frame")
    with library_threads(scorer):
        scores = scorer(batch)
    return rows.assign(**{name: scores[name] for name in names})


def _persistence(maxdim: int, options: dict[str, Any], clouds: Iterable[Any]) -> list[Persistence]:
    return list(persistence_batch(list(clouds), maxdim, **options))
