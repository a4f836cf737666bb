"""Word vectors as workers get them: by the name of a file that they map."""

import hashlib
import json
import os
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from isorips.distributed._parts import Source
from isorips.text import Embeddings, Encoder
from isorips.text._embeddings import _folder
from isorips.text._numeric import write_arrays
from isorips.text._vocabulary import WordVectors

Vectors = WordVectors | str | os.PathLike[str]


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:32]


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
        elif file := vectors._mapped_file():
            self.identity = digest([file.stamp[1], file.checksum, len(vectors)])
        else:
            content = hashlib.sha256()
            sink: Any = SimpleNamespace(write=content.update)
            write_arrays(sink, *vectors._stored())
            self.identity, self._unsaved = content.hexdigest()[:32], vectors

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
