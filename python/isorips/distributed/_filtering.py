"""A filter's scores from a cluster. The client reads and writes the corpus, in order."""

import pickle
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from isorips._extras import require
from isorips.distributed._parts import unseen
from isorips.distributed._runs import pack, result_of, task_threads, unpack
from isorips.distributed._vectors import both_sides
from isorips.text._filtering import Batch, Filter, Judged, Judging, judged

_AHEAD = 2  # batches sent for each of the cluster's threads, so that none waits for the client


@contextmanager
def judging_on(address: str, fitted: Filter, folder: Path, n_jobs: int | None) -> Iterator[Judging]:
    """The workers read the filter and its vectors from a temporary folder within `folder`."""
    threads = task_threads(n_jobs)
    with (
        require("distributed", "dask").Client(address, set_as_default=False) as client,
        TemporaryDirectory(prefix=".isorips-", dir=folder, ignore_cleanup_errors=True) as name,
    ):
        shared = Path(name)
        shared.chmod(0o755)  # workers may run as another user
        fitted.save(shared / "filter")
        vectors = [side.shared(shared) for side in both_sides(*fitted._embeddings)]
        parcel = pack((shared / "filter", vectors))

        def judging(batches: Iterable[Batch]) -> Iterator[Judged]:
            running: deque[Any] = deque()
            for batch in batches:
                # As bytes, the sentences mean nothing to Dask, which would search them for keys.
                arguments = pickle.dumps((parcel, threads, batch))
                running.append(client.submit(_judged, arguments, pure=False))
                most = _AHEAD * max(sum(client.nthreads().values()), 1)
                while len(running) > most:
                    yield result_of(running.popleft(), "a batch of pairs")
            while running:
                yield result_of(running.popleft(), "a batch of pairs")

        yield judging


def _judged(arguments: bytes) -> Judged:
    parcel, threads, batch = pickle.loads(arguments)
    return judged(_opened(parcel), threads, batch)


@lru_cache(1)
def _opened(parcel: bytes) -> Filter:
    """Kept from task to task, with the words that it has met."""
    path, vectors = unpack(parcel)
    if not path.exists():
        raise unseen(path)
    return Filter.load(path, *vectors)
