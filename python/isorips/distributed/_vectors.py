"""Word vectors as workers get them: by the name of a file that they map."""

from __future__ import annotations

import hashlib
import json
import os
from pathlib import Path
from typing import Any, BinaryIO, cast

from isorips.distributed._parts import Source
from isorips.text import Embeddings, Encoder
from isorips.text._embeddings import _folder, _reopen
from isorips.text._numeric import write_arrays
from isorips.text._vocabulary import WordVectors

Vectors = WordVectors | str | os.PathLike[str]


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:32]


class _Hash:
    """A file that keeps only the hash of what is written to it."""

    def __init__(self) -> None:
        self.state = hashlib.sha256()
        self.write = self.state.update


class Side:
    """One language's vectors, with an `identity` that changes whenever they do."""

    def __init__(self, vectors: Vectors) -> None:
        if isinstance(vectors, str | os.PathLike):
            vectors = Embeddings.load(vectors)
        self.vectors, self._unsaved = vectors, None
        if isinstance(vectors, Encoder):
            files = sorted(_folder(*vectors._key[:2]).iterdir())
            centre = None if vectors._center is None else (vectors._center.round(4) + 0).tolist()
            model = [Source.of(file) for file in files if file.is_file()]
            self.identity = digest([model, vectors.layer, centre])
        elif not isinstance(vectors, Embeddings):
            raise TypeError("vectors must be Embeddings, an Encoder, or the name of a file")
        elif (pickled := vectors.__reduce__())[0] is _reopen:
            _, stamp, checksum, rows = pickled[1]
            self.identity = digest([stamp[1], checksum, rows])
        else:
            content = _Hash()
            write_arrays(cast("BinaryIO", content), *vectors._stored())
            self.identity, self._unsaved = content.state.hexdigest()[:32], vectors

    def shared(self, folder: Path) -> WordVectors:
        """The same vectors with a small pickle. If they are in no mapped file, one is made."""
        if self._unsaved is None:
            return self.vectors
        path = folder / f"{self.identity}.isovec"
        if not path.exists():
            self._unsaved.save(path)
        return Embeddings.load(path, normalize=False)


def both_sides(source: Vectors, target: Vectors) -> tuple[Side, Side]:
    first = Side(source)
    return first, first if target == source else Side(target)
