"""Every function of the extension modules, on mutants of the arguments that it really gets."""

import sys
from collections import defaultdict
from copy import deepcopy
from inspect import isroutine
from unicodedata import normalize

import numpy as np
import pytest
from scipy.sparse import coo_array

import isorips
from fuzz.fuzzing import fuzz, mutated_array, mutated_bytes
from isorips import _native
from isorips.text import Embeddings, Filter, retrieve, score_pairs
from isorips.text._numeric import _arithmetic
from isorips.text._vector_files import _numbers
from isorips.text._vocabulary import _tokens
from isorips.text._vocabulary.subwords import Ngrams, Subwords
from isorips.text._vocabulary.vocabulary import fold

MODULES = {"core": _native.core, "arithmetic": _arithmetic, "numbers": _numbers, "tokens": _tokens}
ENTRY_POINTS = [
    (module, name)
    for module, contents in MODULES.items()
    for name, value in vars(contents).items()
    if isroutine(value) and value.__module__ == contents.__name__
    if name not in ("cpu_has_x86_64_v3", "cpu_quota", "available_memory")
    if not name.startswith("_")
]
CHOICES = {
    "maxdim": [0, 1, 2, 3],
    "threshold": [-1.0, 0.0, 0.5, 1.5, 1e308],
    "coeff": [2, 3, 65521],
    "sequence_edges": [False, True],
    "metric": list(_native.core.Metric),
    "threads": [1, 3],
    "memory_limit": [1, 2000, 20_000],
}


def tour(folder):
    rng = np.random.default_rng(0)
    for points in rng.random((9, 3)), rng.random((70, 2), np.float32):
        matrix = isorips.distance_matrices([points])[0]
        graph = coo_array(np.triu(matrix * (matrix < 0.6)))
        isorips.persistence(points, 1, subsample=8, cocycles=True, cycles=True)
        isorips.persistence(matrix, metric="precomputed", cycles=True)
        isorips.persistence(graph, metric="precomputed", cocycles=True)
        isorips.persistence_batch(isorips.distance_matrices([points, points[:4]]))
        for metric in "cosine", "chebyshev":
            isorips.persistence_batch(points, rows=[0, 2, 4, 6], offsets=[0, 1, 4], metric=metric)
        isorips.ripser(points, do_cocycles=True)
        isorips.ripser(points, n_perm=7)
        isorips.ripser(graph, distance_matrix=True, do_cocycles=True)
        isorips.lower_star_img(points)
        isorips.persistence(points[: points.shape[1]])
    for width, metric in (2, "wasserstein"), (2, "bottleneck"), (4, "order_aware"):
        a, b = np.sort(rng.random((2, 12, width)))
        for solver in "dense", "paths", "auction":
            isorips.match_diagrams(a, b, metric=metric, solver=solver)
        isorips.wasserstein(a[:, :2] * [0, 1], b[:, :2] * [0, 1])
        isorips.paired_distances([a, b], [b, a[:3]], metric=metric)
        isorips.pairwise_distances([a, b], [b] if width == 2 else None, metric=metric)
    (folder / "points").write_text("1.5,2\n3,4e1\n5,6\n")
    isorips.read_points(folder / "points")
    words = [f"w{i}" for i in range(80)]
    vectors = Embeddings(words, rng.normal(size=(80, 5)).astype(np.float32))
    for name in "v.vec", "v.bin":
        vectors.save(folder / name)
        Embeddings.load(folder / name)
    Subwords(Ngrams(2, 4, 80), vectors.vectors).build(["été", "a"], np.empty((2, 5), np.float32))
    texts = [" ".join(rng.choice([*words, "中国"], size)) for size in (1, 3, 9, 9, 12, 20)]
    score_pairs(texts, texts[::-1], vectors, vectors, ["osdm", "gsdm", "clm", "nearest"])
    vectors.known_words("a" + "\u0301" * 300)
    retrieve(texts, texts, vectors, vectors, n_jobs=1)
    plain = Embeddings([f"{a}{b}" for a in "abcdefgh" for b in "ijklmnopqr"], vectors.vectors)
    lines = [" ".join(rng.choice(plain.words, size)) for size in range(1, 22)]
    Filter.fit(lines, [f"{line} {plain.words[0]}" for line in lines], plain, plain, n_jobs=1)
    # Nothing small reaches these by itself.
    _native.core.ripser_edge_count(points, {"threads": 1})
    _native.core.assignment_costs(rng.random((2, 9, 9)), 1)


@pytest.fixture(scope="module")
def calls(tmp_path_factory):
    """The arguments that each entry point got on a tour of the public functions."""
    seen = defaultdict(list)

    def recorder(function):
        def record(*arguments):
            seen[function.__name__].append(deepcopy(arguments))
            return function(*arguments)

        return record

    ours = [module for name, module in sys.modules.items() if name.startswith("isorips")]
    with pytest.MonkeyPatch.context() as patch:
        for module, name in ENTRY_POINTS:
            function = getattr(MODULES[module], name)
            for holder in ours:
                if vars(holder).get(name) is function:
                    patch.setattr(holder, name, recorder(function))
        tour(tmp_path_factory.mktemp("tour"))
    return seen


def mutated(rng, value):
    if isinstance(value, dict) and "threads" in value:  # Python keeps these within their ranges
        name = rng.choice(list(CHOICES))
        return value | {name: rng.choice(CHOICES[name])}
    if isinstance(value, dict):
        return dict(zip(value, mutated(rng, list(value.values())), strict=True))
    if isinstance(value, tuple | list) and value:
        items = list(value)
        heavy = [5 if isinstance(item, np.ndarray | bytes | tuple | list) else 1 for item in items]
        [at] = rng.choices(range(len(items)), heavy)
        items[at] = mutated(rng, items[at])
        return type(value)(items)
    if isinstance(value, np.ndarray):
        return mutated_array(rng, value)
    if isinstance(value, bytes):
        return mutated_bytes(rng, value)
    if isinstance(value, str):
        return mutated_bytes(rng, value.encode()).decode(errors="replace")
    if isinstance(value, float):
        return rng.choice([0.0, -1.0, 1.0, 1.5, 1e-300, 1e300, np.inf, np.nan])
    if type(value) is int:
        return rng.choice([0, 1, 3, -1, value - 1, value + 1])
    return value


@pytest.mark.parametrize(("module", "name"), ENTRY_POINTS)
def test_an_entry_point(calls, module, name):
    assert calls[name], "add a call that reaches it to the tour"

    def case(rng):
        arguments = deepcopy(rng.choice(calls[name]))
        for _ in range(rng.choice([1, 1, 2, 3])):
            arguments = mutated(rng, arguments)
        getattr(MODULES[module], name)(*arguments)

    def refused(error):
        kinds = ValueError, TypeError, MemoryError, OverflowError
        return isinstance(error, kinds) or str(error).startswith("Unable to cast")  # pybind11's

    fuzz(name, 60, case, refused)


def any_text(rng):
    letters = "anTt1-'.,_/ \t\n\0éßİ½\u0301\u00ad\u200b\u2019\ud800中ก\u0e31\u1100\u337f\ufdfa"
    letters = rng.sample(letters + "\U0001f600\U00020000", rng.choice([2, 5, 30]))
    return "".join(rng.choices(letters, k=rng.choice([0, 1, 2, 5, 40, 200])))


def test_the_rewriter():
    """A line stays one line, and an entry alone on its line is replaced."""

    def case(rng):
        texts = [any_text(rng) for _ in range(4)]
        word = "#" * rng.choice([1, 36, 300])
        rewriter = _tokens.Rewriter(fold, [(t, word) for t in texts[:3]], rng.choice(["", "en:"]))
        lines = str(rewriter.rewrite([*texts, " ".join(texts)], rng.random()), "utf-8").split("\n")
        assert len(lines) == 6
        alone = str(rewriter.rewrite(texts[:1]), "utf-8")
        assert alone == (word + "\n" if rewriter.keys(texts)[0] else "\n")

    fuzz("rewriter", 200, case)


def test_the_token_loop():
    """Its memo never changes an answer, and every token is a part of its sentence."""
    spellings = {}

    def resolve(token, given):
        return [spellings.setdefault((token, given), len(spellings))]

    seasoned = _tokens.TokenLoop(resolve)

    def case(rng):
        text = any_text(rng)
        batch = [text, text.split(" "), None]
        ids, offsets, _ = seasoned.encode(batch)
        assert ids.tolist() == _tokens.TokenLoop(resolve).encode(batch)[0].tolist()
        known, rest = list(spellings), normalize("NFC", text)
        for number in ids[: offsets[1]]:
            _, token, rest = rest.partition(known[number][0])
            assert token

    fuzz("tokens", 200, case)
