"""Several systems on the same tests, with the same queries and the same candidates."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from isorips._io import FilePath
from isorips.concepts._concepts import Concepts, Lexicons, held_words, read_lexicons
from isorips.concepts._evaluation import read_word_similarity, relatedness
from isorips.concepts._graph import Node, keys_of
from isorips.text import Embeddings, align
from isorips.text._vocabulary import fold
from isorips.text.evaluation import word_translation

Space = Mapping[str, Embeddings]
_Pairs = list[tuple[str, str]]


class Result(NamedTuple):
    system: str
    test: str
    measure: str
    value: float
    low: float
    high: float
    asked: int
    coverage: float


def compare(
    systems: Mapping[str, tuple[Concepts, Space]],
    tests: Lexicons,
    similarities: Sequence[tuple[tuple[str, str], FilePath]],
    monolingual: Space | None,
    dictionaries: Lexicons,
    encoding: str,
    n_jobs: int | None,
) -> Iterator[Result]:
    """Word translation and relatedness, over the words that every system has.

    RCSLS aligns the `monolingual` vectors on the `dictionaries`, less the tests' words.
    """
    asked = list(read_lexicons(tests, encoding))
    rated = [read_word_similarity(path, encoding=encoding) for _, path in similarities]
    for name, (concepts, _) in systems.items():
        try:
            concepts.check_held_out(asked)
        except ValueError as error:
            raise ValueError(f"{name}: {error}") from None
    spaces = {name: space for name, (_, space) in systems.items()}
    languages = {code for pair, _ in [*asked, *similarities] for code in pair}
    baseline = {} if monolingual is None else {"monolingual": monolingual}
    if baseline.keys() & spaces.keys():
        raise ValueError("the name 'monolingual' is the baseline's; give that system another")
    spaces = _common(spaces | baseline, sorted(languages))
    known, held = list(read_lexicons(dictionaries, encoding)), held_words(asked, encoding)
    for (source, target), pairs in asked:
        sides = {name: (spaces[name][source], spaces[name][target]) for name in systems}
        if baseline and known:
            training = _training_pairs(known, source, target, held)
            alone = spaces["monolingual"]
            left, right = align(
                alone[source], alone[target], "rcsls", dictionary=training, n_jobs=n_jobs
            )
            sides["monolingual + RCSLS"] = left, right
        for name, (left, right) in sides.items():
            yield from _translation(name, f"{source}-{target}", pairs, left, right, n_jobs)
    for ((first, second), path), rows in zip(similarities, rated, strict=True):
        for name in spaces if first == second else systems:
            r = relatedness(rows, spaces[name][first], spaces[name][second])
            yield Result(name, str(path), "Spearman", r.spearman, *r.interval, r.pairs, r.coverage)


def _translation(
    system: str, test: str, pairs: _Pairs, source: Embeddings, target: Embeddings, jobs: int | None
) -> Iterator[Result]:
    alike = {word for word, translation in pairs if fold(word) == fold(translation)}
    unlike = [pair for pair in pairs if pair[0] not in alike]
    runs = [("cosine", pairs, [1, 10], ""), ("csls", pairs, [1, 10], " CSLS")]
    if alike and any(min(source._rows([a])[0], target._rows([b])[0]) >= 0 for a, b in unlike):
        runs.append(("cosine", unlike, [10], " spelled differently"))
    for metric, asked, ks, suffix in runs:
        r = word_translation(asked, source, target, metric=metric, ks=ks, n_jobs=jobs)
        for k in ks:
            figures = r.precision[k], *r.interval(k)
            yield Result(system, test, f"P@{k}{suffix}", *figures, r.queries, r.coverage)


def _common(spaces: Mapping[str, Space], languages: list[str]) -> dict[str, Space]:
    kept: dict[str, dict[str, Embeddings]] = {name: {} for name in spaces}
    for language in languages:
        for name, space in spaces.items():
            if language not in space:
                raise ValueError(f"{name} has no vectors for {language}")
        folded = {name: list(map(fold, space[language].words)) for name, space in spaces.items()}
        shared = set.intersection(*map(set, folded.values()))
        if not shared:
            raise ValueError(f"the systems have no {language} word in common")
        for name, space in spaces.items():
            table, rows = space[language], [i for i, w in enumerate(folded[name]) if w in shared]
            words = [table.words[row] for row in rows]
            kept[name][language] = Embeddings(words, table.vectors[rows], normalize=False)
    return dict(kept)


def _training_pairs(
    known: list[tuple[tuple[str, str], _Pairs]], source: str, target: str, held: set[Node]
) -> _Pairs:
    pairs = [pair for codes, listed in known if codes == (source, target) for pair in listed]
    pairs += [(b, a) for codes, listed in known if codes == (target, source) for a, b in listed]
    keys = zip(keys_of(a for a, _ in pairs), keys_of(b for _, b in pairs), strict=True)
    free = [(source, a) not in held and (target, b) not in held for a, b in keys]
    if not any(free):
        raise ValueError(f"RCSLS needs a dictionary of {source} and {target} besides the tests")
    return list(dict.fromkeys(pair for pair, keep in zip(pairs, free, strict=True) if keep))
