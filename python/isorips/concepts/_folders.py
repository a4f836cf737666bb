"""The folder of one space: concepts.json, and LANG.vec for each language."""

import os
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path

from isorips._io import FilePath
from isorips.concepts._concepts import Concepts
from isorips.text import Embeddings


class SpaceFolder:
    def __init__(self, path: FilePath) -> None:
        self.path, self._concepts = Path(path), Path(path, "concepts.json")

    def file(self, language: str) -> Path:
        return self.path / f"{language}.vec"

    def concepts(self) -> Concepts:
        return Concepts.load(self._concepts)

    def vectors(self, languages: Iterable[str]) -> dict[str, Embeddings]:
        return {code: Embeddings.load(self.file(code), normalize=False) for code in languages}

    def prepare(self, concepts: Concepts) -> None:
        """Fails before the work if it could not be saved, or would replace an earlier result."""
        self.path.mkdir(parents=True, exist_ok=True)
        if not os.access(self.path, os.W_OK):
            raise ValueError(f"{self.path} cannot be written")
        if any(os.path.lexists(self.file(language)) for language in concepts.languages):
            raise ValueError(f"{self.path} already holds vectors; name another folder")
        if self._concepts.exists() and list(self.concepts()) != list(concepts):
            raise ValueError(f"{self.path} already holds other concepts; name another folder")

    def save(self, concepts: Concepts, space: Mapping[str, Embeddings]) -> None:
        with ExitStack() as stack:  # all or none, since one file of vectors bars the folder
            for language, vectors in space.items():
                stack.enter_context(vectors._saving(self.file(language)))
            concepts.save(self._concepts)
