"""The output folder, which holds the results of one job and of no other.

    part-00000.tsv              takes its name only when it is complete
    _SUCCESS                    present once every part is
    _isorips/manifest.json      the job: its inputs, vectors, options and parts
    _isorips/TOKEN/00000.json   written after the part: its size, and what it adds to the report

A part is done if it and its record both exist. TOKEN is drawn for each manifest, so a task that
outlives its run cannot write into a new folder of the same name.
"""

import json
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from isorips._io import FilePath, atomic_binary_writer, atomic_writer
from isorips.distributed._parts import Part, unseen

FORMATS = ("tsv", "tsv.gz", "parquet")
_FORMAT = {"format": "isorips run", "version": 1}
_DRAFT = re.compile(r"\.isorips-[0-9a-f]{12}\.part")
_ADVICE = "choose another folder, or remove this one"


def stored_plan(output: FilePath, job: dict[str, Any]) -> dict[str, Any] | None:
    """The manifest of an earlier run of this job; None if the folder is free for a first."""
    path = Path(output, "_isorips", "manifest.json")
    if not path.exists():
        if os.path.exists(output) and not os.path.isdir(output):
            raise ValueError(f"{output} is a file, and the output of a cluster is a folder")
        if os.path.exists(output) and set(os.listdir(output)) - {"_isorips"}:
            raise ValueError(f"{output} is not empty, and holds no run to resume; choose another")
        return None
    try:
        stored: dict[str, Any] = json.loads(path.read_bytes())
        if any(stored[key] != value for key, value in _FORMAT.items()):
            raise ValueError(f"it is {stored['format']!r}, version {stored['version']!r}")
        if not re.fullmatch("[0-9a-f]+", stored["token"]):
            raise ValueError("its token is damaged")
        stored["parts"] = [Part(*part) for part in stored["parts"]]
        changes = list(map(str, _changes(stored["job"], json.loads(json.dumps(job)))))
        if not changes and not _cover(stored["parts"], len(job["inputs"])):
            raise ValueError("its parts are damaged")
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise ValueError(f"{path}: not a manifest of version 1 ({error}); {_ADVICE}") from None
    if changes:
        what = ", ".join(changes[:5]) + (", ..." if changes[5:] else "")
        raise ValueError(f"{output} holds the results of another job (changed: {what}); {_ADVICE}")
    return stored


def _cover(parts: list[Part], sources: int) -> bool:
    """Whether the parts follow each other, from the top of the first input to the last's end."""
    source, line = 0, 0
    for part in parts:
        numbers = (*part[:2], *part[3:], line + 1 if part.stop is None else part.stop)
        if part[:2] != (source, line) or not all(type(n) is int and n >= 0 for n in numbers):
            return False
        if numbers[-1] <= line:
            return False
        source, line = (source + 1, 0) if part.stop is None else (source, part.stop)
    return (source, line) == (sources, 0)


def _changes(then: dict[str, Any], now: dict[str, Any]) -> Iterator[str]:
    for key in then | now:
        if then.get(key) != now.get(key) and key != "isorips":  # `Run` judges the version
            if key == "inputs":
                files = {tuple(f) for f in then[key]} ^ {tuple(f) for f in now[key]}
                yield from sorted({file[0] for file in files}) or ["the order of the inputs"]
            else:
                yield key


def store_plan(output: FilePath, job: dict[str, Any], plan: dict[str, Any]) -> dict[str, Any]:
    """Claims the folder. Of two runs that begin at once, one fails here."""
    manifest = _FORMAT | {"token": os.urandom(8).hex(), "job": job} | plan
    text = json.dumps(manifest)
    Path(output, "_isorips").mkdir(parents=True, exist_ok=True)
    path = Path(output, "_isorips", "manifest.json")
    path.touch(exist_ok=False)
    try:
        with atomic_writer(path) as file:
            file.write(text + "\n")
    except BaseException:
        path.unlink()  # or else a full disk would bar every later run
        raise
    return manifest


@dataclass(frozen=True)
class Folder:
    path: Path
    token: str
    format: str
    count: int

    @property
    def records(self) -> Path:
        return self.path / "_isorips" / self.token

    def file(self, index: int) -> Path:
        return self.path / f"part-{index:0{max(5, len(str(self.count)))}}.{self.format}"

    def record(self, index: int) -> Any:
        """What a finished part adds to the report, or None."""
        try:
            size = self.file(index).stat().st_size
            stored = json.loads(self._record(index).read_bytes())
            written, record = stored["size"], stored["record"]
        except (FileNotFoundError, ValueError, KeyError, TypeError, RecursionError):
            return None
        if size != written:
            raise ValueError(
                f"{self.file(index)} has changed since it was written; "
                "remove it, and it will be computed again"
            )
        return record

    def write(self, index: int, fill: Callable[[IO[Any]], Any]) -> Any:
        """Has `fill` write a part, and keeps the record that it returns."""
        with self._writer(self.file(index), binary=self.format == "parquet") as file:
            record = fill(file)
        with self._writer(self._record(index)) as file:
            json.dump({"size": self.file(index).stat().st_size, "record": record}, file)
        return record

    def begin(self, complete: bool) -> None:
        self.records.mkdir(exist_ok=True)
        if not complete:
            (self.path / "_SUCCESS").unlink(missing_ok=True)

    def finish(self) -> None:
        """Removes the drafts of killed workers, and marks the folder complete."""
        for path in (*self.path.iterdir(), *self.records.iterdir()):
            if _DRAFT.fullmatch(path.name):
                path.unlink(missing_ok=True)
        (self.path / "_SUCCESS").touch()

    def _record(self, index: int) -> Path:
        return self.records / f"{index:05}.json"

    @contextmanager
    def _writer(self, path: Path, binary: bool = False) -> Iterator[IO[Any]]:
        if not self.records.is_dir():
            raise unseen(self.records)
        with atomic_binary_writer(path) if binary else atomic_writer(path) as file:
            if not self.records.is_dir():  # the draft is now in a folder that is not ours
                raise unseen(self.records)
            yield file
