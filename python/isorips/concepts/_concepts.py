"""Universal concepts: sets of words from several languages that stand for one token."""

from __future__ import annotations

import json
import operator
import os
import re
import uuid
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import lru_cache
from itertools import repeat
from typing import Any, BinaryIO

from isorips._inputs import as_list
from isorips._io import FilePath, atomic_binary_writer, atomic_writer, open_bytes
from isorips._running import Progress, reporting, thread_count, without_collection
from isorips._settings import whole_number
from isorips.concepts._corpora import (
    Census,
    Corpora,
    Corpus,
    check_share,
    count_words,
    files_by_language,
    rewritten,
)
from isorips.concepts._graph import LITERAL, Graph, Node, keys_of, language_code
from isorips.text._alignment import Dictionary, read_dictionary
from isorips.text._vocabulary import Rewriter, fold

# Several dictionaries of one pair of languages come as a list of (languages, dictionary).
Lexicons = Mapping[tuple[str, str], Dictionary] | Iterable[tuple[tuple[str, str], Dictionary]]

# One step from the most frequent words measures best. From a random root, such as "Fuchs", one
# step would take "fox" and leave its other translations alone.
_DEPTH, PAPER_DEPTH = 1, 4
_FORMAT, _VERSION = "isorips.concepts", 1
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_stored_language = lru_cache(language_code)
_NAMESPACE = uuid.uuid5(uuid.NAMESPACE_URL, _FORMAT)


@dataclass(frozen=True)
class Concept:
    """An identifier, and the (language, word) pairs that it replaces."""

    id: str
    members: tuple[tuple[str, str], ...]

    def words(self, language: str) -> list[str]:
        """The members of one language."""
        return [word for code, word in self.members if code == language.lower()]

    def __len__(self) -> int:
        return len(self.members)


class Concepts:
    """A division of dictionary words into concepts. Make one with `from_lexicons` or `load`."""

    def __init__(self, concepts: Iterable[Concept]) -> None:
        self._concepts = list(concepts)
        self._entries: dict[str, dict[str, tuple[str, Concept]]] = {}
        self._rewriters: dict[tuple[str, bool, bool], Rewriter] = {}
        keys = iter(keys_of(word for concept in self._concepts for _, word in concept.members))
        for concept in self._concepts:
            for (language, word), key in zip(concept.members, keys, strict=False):
                entries = self._entries.setdefault(language, {})
                if entries.setdefault(key, (word, concept))[1] is not concept:
                    raise ValueError(f"the {language} word {word!r} is in two concepts")

    @classmethod
    @without_collection()
    def from_lexicons(
        cls,
        lexicons: Lexicons,
        depth: int | None = None,
        seed: int = 0,
        *,
        held_out: Lexicons | None = None,
        corpora: Corpora | None = None,
        encoding: str = "utf-8",
    ) -> Concepts:
        """Takes free words as roots, each with the free words within `depth` steps of it.

        `lexicons` maps (source language, target language) to a file or to pairs of words. No
        word of a `held_out` dictionary enters a concept. With `corpora`, which maps languages
        to text files, the most frequent words are taken first, and `depth` is 1 by default.
        Without them the order is random, and `depth` is the paper's 4.
        """
        if depth is None:
            depth = PAPER_DEPTH if corpora is None else _DEPTH
        whole_number("depth", depth, 1)
        held = held_words(held_out or (), encoding)
        graph = Graph()
        for languages, pairs in read_lexicons(lexicons, encoding):
            graph.add(languages, pairs, held)
        if not graph.numbers:
            raise ValueError("every pair is held out" if held else "no dictionary was given")
        nodes, counts = list(graph.numbers), None
        if corpora is not None:
            counts = {}
            for language, paths in files_by_language(corpora).items():
                words = zip(nodes, graph.spellings, strict=True)
                entries = [
                    (w, "*") for (at, key), w in words if at == language and key[0] != LITERAL
                ]
                counts[language] = count_words(Rewriter(fold, entries), paths, encoding).counts
        concepts = []
        for members in graph.divide(graph.roots(operator.index(seed), counts), depth):
            members.sort(key=nodes.__getitem__)
            name = "\n".join([":".join(nodes[i]) for i in members])
            spelled = tuple([(nodes[i][0], graph.spellings[i]) for i in members])
            concepts.append(Concept(str(uuid.uuid5(_NAMESPACE, name)), spelled))
        return cls(concepts)

    @property
    def languages(self) -> list[str]:
        return sorted(self._entries)

    def sizes(self) -> dict[int, int]:
        """How many concepts have each number of words, in ascending order."""
        return dict(sorted(Counter(map(len, self._concepts)).items()))

    def lookup(self, word: str, language: str) -> Concept | None:
        """The concept of a word or phrase, in any case, or None if it has none."""
        entry = self._entries[self._known(language)].get(keys_of([word])[0])
        return entry[1] if entry else None

    def check_held_out(self, tests: Lexicons, *, encoding: str = "utf-8") -> None:
        """Raises `ValueError` if a concept holds a source word of a test dictionary."""
        for (source, target), pairs in read_lexicons(tests, encoding):
            entries, words = self._entries[self._known(source)], list(dict(pairs))
            leaks = [w for w, key in zip(words, keys_of(words), strict=True) if key in entries]
            if leaks:
                raise ValueError(
                    f"the concepts hold {len(leaks):,} of the {len(words):,} words that the "
                    f"{source}-{target} test asks for, such as {leaks[0]!r}; "
                    "build them again with the test dictionary held out"
                )

    def rewrite(
        self, text: str, language: str, *, tag: bool = False, share: float = 1.0, seed: int = 0
    ) -> list[str]:
        """One token for each word or dictionary phrase: its concept's identifier, if it has one.

        Other words lose their case, and with `tag` are written as "en:word". `share` is the
        part of the occurrences that is replaced.
        """
        if not isinstance(text, str):
            raise TypeError(f"text must be a string, not {type(text).__name__}")
        rewriter = self._rewriter(language, tag, share)
        return str(rewriter.rewrite([str(text)], check_share(share), seed % 2**64), "utf-8").split()

    def rewrite_file(
        self,
        corpus: Corpus,
        language: str,
        output: FilePath | BinaryIO,
        *,
        tag: bool = True,
        share: float = 1.0,
        seed: int = 0,
        encoding: str = "utf-8",
        n_jobs: int | None = None,
        progress: Progress = False,
    ) -> int:
        """Rewrites one or more files line for line, as a stream, and returns the number of lines.

        Here words are tagged by default: in a mixed corpus, two languages' words would
        otherwise share a vector whenever they share a spelling.
        """
        paths = as_list(corpus)
        blocks = rewritten(
            self._rewriter(language, tag, share),
            paths,
            share=check_share(share),
            seed=seed,
            encoding=encoding,
            threads=thread_count(n_jobs),
        )
        done = 0
        with _sink(output, paths) as file, reporting(progress, "lines") as report:
            for lines, text in blocks:
                file.write(text)
                done += lines
                if report:
                    report(done, 0)
        return done

    def save(self, path: FilePath) -> None:
        """Writes JSON with one concept a line, gzipped if the name ends in .gz."""
        with atomic_writer(path) as file:
            file.write(f'{{"format": "{_FORMAT}", "version": {_VERSION}, "concepts": [')
            for i, concept in enumerate(self._concepts):
                words: dict[str, list[str]] = {}
                for language, word in concept.members:
                    words.setdefault(language, []).append(word)
                line = json.dumps({"id": concept.id, "words": words}, ensure_ascii=False)
                line = line.encode(errors="backslashreplace").decode()  # a lone surrogate
                file.write(f",\n{line}" if i else f"\n{line}")
            file.write("\n]}\n")

    @classmethod
    @without_collection()
    def load(cls, path: FilePath) -> Concepts:
        """Reads what `save` wrote. A damaged file is a `ValueError`."""
        with open_bytes(path) as file:
            data = file.read()
        try:
            stored = json.loads(data)
            if not isinstance(stored, dict) or stored.get("format") != _FORMAT:
                raise ValueError(f"its format is not {_FORMAT!r}")
            if stored["version"] != _VERSION:
                raise ValueError(f"it has version {stored['version']}; this reads {_VERSION}")
            concepts = [_stored_concept(item) for item in stored["concepts"]]
            if len({concept.id for concept in concepts}) < len(concepts):
                raise ValueError("two concepts have one identifier")
            return cls(concepts)
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
            problem = f"{error} is missing" if isinstance(error, KeyError) else str(error)
            raise ValueError(f"{path}: cannot be read as concepts: {problem}") from None

    def __len__(self) -> int:
        return len(self._concepts)

    def __iter__(self) -> Iterator[Concept]:
        return iter(self._concepts)

    def __repr__(self) -> str:
        words = ", ".join(f"{len(self._entries[code]):,} {code}" for code in self.languages)
        return f"<Concepts: {len(self):,}, of {words} words>"

    def __getstate__(self) -> dict[str, object]:
        return {**self.__dict__, "_rewriters": {}}

    def _census(self, corpora: Corpora, encoding: str) -> dict[str, Census]:
        files = files_by_language(corpora)
        rewriters = {language: self._rewriter(language, False, 1) for language in files}
        return {code: count_words(rewriters[code], files[code], encoding) for code in files}

    def _known(self, language: str) -> str:
        code = language_code(language)
        if code not in self._entries:
            raise ValueError(
                f"no dictionary has the language {language!r}; "
                f"the concepts have {', '.join(self.languages)}"
            )
        return code

    def _rewriter(self, language: str, tag: bool, share: float) -> Rewriter:
        language = self._known(language)
        name, prefix = (language, tag, share == 1), f"{language}:" if tag else ""
        if name not in self._rewriters:
            entries = [
                (word, concept.id if is_replaced(concept, share) else prefix + key)
                for key, (word, concept) in self._entries[language].items()
                if key[0] != LITERAL
            ]
            self._rewriters[name] = Rewriter(fold, entries, prefix)
        return self._rewriters[name]


def is_replaced(concept: Concept, share: float) -> bool:
    """Replacing a share of a word that is alone in its concept would only split its count."""
    return share == 1 or len(concept.members) > 1


def read_lexicons(
    lexicons: Lexicons, encoding: str
) -> Iterator[tuple[tuple[str, str], list[tuple[str, str]]]]:
    for item in lexicons.items() if isinstance(lexicons, Mapping) else lexicons:
        if len(item) != 2 or isinstance(item[0], str) or len(item[0]) != 2:
            raise TypeError("name each dictionary's two languages, as in {('en', 'de'): path}")
        languages = language_code(item[0][0]), language_code(item[0][1])
        yield languages, read_dictionary(item[1], languages=languages, encoding=encoding)


def held_words(tests: Lexicons, encoding: str) -> set[Node]:
    """The words on either side of some dictionaries."""
    return {
        (language, key)
        for languages, pairs in read_lexicons(tests, encoding)
        for side, language in enumerate(languages)
        for key in keys_of(pair[side] for pair in pairs)
    }


def _sink(
    output: FilePath | BinaryIO, inputs: Sequence[FilePath]
) -> AbstractContextManager[BinaryIO]:
    if not isinstance(output, str | os.PathLike):
        return nullcontext(output)
    if os.path.isfile(output) and any(p != "-" and os.path.samefile(p, output) for p in inputs):
        raise ValueError(f"{output} is a corpus, and would be overwritten")
    return atomic_binary_writer(output)


def _stored_concept(item: Any) -> Concept:
    members: list[tuple[str, str]] = []
    for language, words in item["words"].items():
        if not isinstance(words, list) or not set(map(type, words)) <= {str}:
            raise ValueError(f"the words of {item['id']} must be lists of strings")
        members += zip(repeat(_stored_language(language)), words)
    if not _UUID.fullmatch(item["id"]):
        raise ValueError(f"{item['id']!r} is not a UUID in its usual form")
    return Concept(item["id"], tuple(members))
