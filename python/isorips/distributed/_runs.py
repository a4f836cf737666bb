"""A run: survey the inputs, write the manifest, and compute the parts that are missing."""

import pickle
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass
from importlib import metadata
from itertools import islice
from pathlib import Path
from typing import IO, Any

from isorips._extras import require
from isorips._io import FilePath, is_parquet
from isorips._running import Progress, ProgressCallback, reporting, thread_count
from isorips._settings import whole_number
from isorips.distributed._folder import FORMATS, Folder, store_plan, stored_plan
from isorips.distributed._parts import Inputs, Part, Source, find_sources, unseen
from isorips.text import Encoder
from isorips.text._jobs import Scorer
from isorips.text._numeric import serial_blas

_IN_FLIGHT = 10_000  # tasks that the scheduler holds for us; far more than a cluster runs at once
# Writes a part of an input, on a worker, as Parquet or not, and returns its record.
Task = Callable[[str, Part, IO[Any], bool], Any]
_unpickling = threading.Lock()  # so that a worker's threads share one map of each table


@dataclass(frozen=True)
class Report:
    """What a run left in its folder."""

    files: list[Path]
    """Every part, in the order of the input."""
    computed: int
    """How many of them this run wrote. The others were there from an earlier one."""

    def __str__(self) -> str:
        earlier = len(self.files) - self.computed
        kept = f"; {earlier:,} were there already" if earlier else ""
        return f"Wrote {self.computed:,} of {len(self.files):,} parts{kept}."


class Run:
    def __init__(
        self, inputs: Inputs, output: FilePath, format: str | None, rows: int, progress: Progress
    ) -> None:
        self._distributed = require("distributed", "dask")
        self.sources = find_sources(inputs, output)
        self.rows = whole_number("partition_rows", rows, 1)
        self._format = format or ("parquet" if is_parquet(self.sources[0].path) else "tsv")
        if self._format not in FORMATS:
            raise ValueError(f"a cluster writes {', '.join(FORMATS)}, not {format!r}")
        self._output, self._progress = Path(output).absolute(), progress

    @contextmanager
    def connected(self, client: Any) -> Iterator[None]:
        if isinstance(client, str):
            connection = self._distributed.Client(client, set_as_default=False)
        else:
            connection = nullcontext(client or self._distributed.default_client())
        with connection as self._client:
            yield

    def prepare(self, job: dict[str, Any], survey: Callable[[], dict[str, Any]]) -> dict[str, Any]:
        """The manifest. `survey` makes the plan, with its "parts", unless an earlier run did."""
        job = {"isorips": _version(), "inputs": self.sources, "format": self._format} | job
        plan = stored_plan(self._output, job) or store_plan(self._output, job, survey())
        self._parts: list[Part] = plan["parts"]
        self.folder = Folder(self._output, plan["token"], self._format, len(self._parts))
        self._records = [self.folder.record(i) for i in range(len(self._parts))]
        if None in self._records and (other := plan["job"].get("isorips")) != _version():
            raise ValueError(
                f"{self._output} was begun by isorips {other}, and parts of two versions must not "
                "be mixed; finish it with that version, or choose another folder"
            )
        self.folder.begin(complete=None not in self._records)
        return plan

    def each_source(self, function: Callable[[int, str], Any]) -> list[Any]:
        """`function(index, path)` of every input, on the workers."""
        parcel = pack(function)
        calls = [(s.path, (parcel, i, s)) for i, s in enumerate(self.sources)]
        with reporting(self._progress is True, "files checked") as report:
            return self._map(_survey, calls, report, 0)

    def compute(self, task: Task) -> tuple[Report, list[Any]]:
        """Returns the records of all parts, old and new."""
        missing = [i for i, record in enumerate(self._records) if record is None]
        parcel, calls = pack(task), []
        for i in missing:
            source = self.sources[self._parts[i].source]
            place = f"{source.path}, from line {self._parts[i].first or 1}"
            calls.append((place, (parcel, self.folder, i, source, self._parts[i])))
        with reporting(self._progress, "parts") as report:
            found = self._map(_write_part, calls, report, len(self._parts) - len(missing))
        for i, record in zip(missing, found, strict=True):
            self._records[i] = record
        self.folder.finish()
        files = [self.folder.file(i) for i in range(len(self._parts))]
        return Report(files, len(missing)), self._records

    def _map(
        self,
        function: Callable[..., Any],
        calls: Sequence[tuple[str, tuple[Any, ...]]],
        report: ProgressCallback | None,
        earlier: int,
    ) -> list[Any]:
        """Each call is a place in the input, for messages, and the arguments."""
        results: list[Any] = [None] * len(calls)
        waiting, running = iter(range(len(calls))), {}
        finished = self._distributed.as_completed(loop=self._client.loop)

        def submit(count: int) -> None:
            for i in islice(waiting, count):
                # As bytes, the arguments mean nothing to Dask, which would search them for keys.
                future = self._client.submit(function, pickle.dumps(calls[i][1]), pure=False)
                running[future] = i
                finished.add(future)

        try:
            submit(_IN_FLIGHT)
            for done, future in enumerate(finished, earlier + 1):
                index = running.pop(future)
                results[index] = result_of(future, calls[index][0])
                if report:
                    report(done, earlier + len(calls))
                submit(1)
        finally:
            for future in running:
                future.release()
        return results


def result_of(future: Any, place: str) -> Any:
    try:
        return future.result()
    except require("distributed", "dask").KilledWorker:
        raise ChildProcessError(
            f"{place}: every worker that tried this died; they may need more memory"
        ) from None
    except CancelledError:
        raise ConnectionError("the scheduler dropped the run; run it again") from None
    finally:
        future.release()


def _version() -> str | None:
    try:
        return metadata.version("isorips")
    except metadata.PackageNotFoundError:
        return None


def pack(task: Any) -> bytes:
    """A task as bytes, which the scheduler passes on without opening the vectors in it."""
    return pickle.dumps((_version(), require("cloudpickle", "dask").dumps(task)))


def unpack(parcel: bytes) -> Any:
    version, task = pickle.loads(parcel)
    if version != _version():
        raise ValueError(f"a worker has isorips {_version()}, and the client has {version}")
    try:
        with _unpickling:
            return pickle.loads(task)
    except FileNotFoundError as error:
        raise unseen(error.filename) from None


def task_threads(n_jobs: int | None) -> int:
    """Dask runs a task on each core, so by default a task starts no threads."""
    if n_jobs is not None:
        thread_count(n_jobs)  # only to check it: a negative number counts the worker's cores
    return n_jobs or 1


@contextmanager
def library_threads(scorer: Scorer) -> Iterator[None]:
    """Holds BLAS and PyTorch to a task's share of the cores, and then lets them go."""
    with ExitStack() as limits:
        limits.enter_context(serial_blas())
        if isinstance(scorer.source_vectors, Encoder) or isinstance(scorer.target_vectors, Encoder):
            from threadpoolctl import threadpool_limits

            require("torch", "encoder").get_num_threads()  # its first call in a thread sets OpenMP
            threads = thread_count(scorer.options["n_jobs"])
            limits.enter_context(threadpool_limits(threads, user_api="openmp"))
        yield


def _survey(arguments: bytes) -> Any:
    parcel, index, source = pickle.loads(arguments)
    source.check()
    return unpack(parcel)(index, source.path)


def _write_part(arguments: bytes) -> Any:
    parcel, folder, index, source, part = pickle.loads(arguments)

    def fill(file: IO[Any]) -> Any:
        source.check()
        record = unpack(parcel)(source.path, part, file, folder.format == "parquet")
        source.check()
        return record

    return folder.write(index, fill)


def same_columns(sources: Sequence[Source], columns: Sequence[list[str]], advice: str) -> None:
    for source, own in zip(sources, columns, strict=True):
        if sorted(own) != sorted(columns[0]):
            raise ValueError(
                f"{source.path} has the columns {', '.join(own)}, but {sources[0].path} has "
                f"{', '.join(columns[0])}; {advice}"
            )
