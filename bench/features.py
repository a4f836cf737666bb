"""Each feature through each interface, at any size, beside a peer or a baseline.

A case takes a size and a Workshop. It gives our job and the peer's: a function of no arguments
that can be pickled, a command's arguments, or None.
"""

import shutil
import sys
from dataclasses import dataclass
from functools import cached_property, partial
from importlib import import_module
from itertools import cycle, islice

import numpy as np

import isorips
import our_rips
from isorips import compat, text
from isorips.concepts import Concepts
from isorips.text._jobs.pair_files import PairFile
from peers import diagram_distances, regex_rewriting, retrieval, sentence_pipeline
from peers import rips as rips_peers
from rips_workloads import Problem, unit

COMMAND = [sys.executable, "-m", "isorips"]
FASTEST = "the fastest Rips peer"
CASES = {}


@dataclass(frozen=True)
class Case:
    feature: str
    interface: str
    sizes: tuple[int, int]
    unit: str
    peer: str
    jobs: object


def case(feature, interface, small, unit, peer):
    def register(jobs):
        found = Case(feature, interface, (small, 10 * small), unit, peer, jobs)
        CASES[f"{feature}, {interface}"] = found
        return jobs

    return register


def call(module, name, *args, **options):
    """A peer's function, imported where it runs."""
    return getattr(import_module(module), name)(*args, **options)


def each(function, items):
    return [function(item) for item in items]


def save_best(arguments, search, result):
    np.save(result, text.retrieve(*arguments, search=search).indices[:, 0])


class Workshop:
    """Inputs that follow from a seed, and a folder for their files."""

    def __init__(self, seed, folder, data_dir):
        self.rng, self.folder, self._data_dir = np.random.default_rng(seed), folder, data_dir

    def knot(self, n):
        """A noisy trefoil."""
        t = self.rng.uniform(0, 2 * np.pi, n)
        curve = np.sin(t) + 2 * np.sin(2 * t), np.cos(t) - 2 * np.cos(2 * t), -np.sin(3 * t)
        return np.transpose(curve) + 0.15 * self.rng.normal(size=(n, 3))

    def topics(self, n, dimensions):
        """Unit vectors about a few centres, as embeddings lie."""
        centres = self.rng.normal(size=(20, dimensions))[self.rng.integers(20, size=n)]
        return unit(
            centres + self.rng.normal(size=(n, dimensions)) * np.linspace(2, 0.5, dimensions)
        )

    def diagram(self, n):
        births = self.rng.gamma(2, size=n)
        return np.c_[births, births + self.rng.exponential(0.3, n)]

    def lines(self, name, lines):
        (self.folder / name).write_text("".join(f"{line}\n" for line in lines), "utf-8")
        return self.folder / name

    @cached_property
    def data(self):
        return self._data_dir() / "text"

    @cached_property
    def dictionary(self):
        return text.read_dictionary(self.data / "lexicon-muse/en-de.txt.gz")

    def vectors(self, limit=None):
        return [
            text.Embeddings.load(self.data / f"vectors/{n}.npz", limit=limit) for n in ("en", "de")
        ]

    @cached_property
    def paths(self):
        """Aligned English and German vectors."""
        paths = self.folder / "en.isovec", self.folder / "de.isovec"
        aligned = text.align(*self.vectors(), "procrustes", dictionary=self.dictionary)
        for side, path in zip(aligned, paths, strict=True):
            side.save(path)
        return paths

    @property
    def aligned(self):
        return [text.Embeddings.load(path) for path in self.paths]

    @property
    def vector_options(self):
        return ["--source-vectors", self.paths[0], "--target-vectors", self.paths[1]]

    @cached_property
    def _news(self):
        table = PairFile([self.data / "parallel-wmt-news/en-de.tsv.gz"], source="en", target="de")
        return [pair for b in table for pair in zip(b.sources, b.targets, strict=True)]

    def news(self, n):
        pairs = [self._news[i] for i in islice(cycle(self.rng.permutation(len(self._news))), n)]
        return [source for source, _ in pairs], [target for _, target in pairs]


def _rips(problem):
    return partial(our_rips.diagrams, problem), problem


case("H1 in 3 dimensions", "function", 300, "points", FASTEST)(
    lambda n, shop: _rips(Problem(shop.knot(n), 1))
)
case("H2 in 3 dimensions", "function", 60, "points", FASTEST)(
    lambda n, shop: _rips(Problem(shop.knot(n), 2))
)
case("H1 in 384 dimensions", "function", 300, "points", FASTEST)(
    lambda n, shop: _rips(Problem(shop.topics(n, 384), 1))
)


@case("H1 in 3 dimensions", "drop-in", 150, "points", "ripser.py")
def _(n, shop):
    points = shop.knot(n)
    return partial(isorips.ripser, points), partial(call, "ripser", "ripser", points)


@case("H1 in 3 dimensions", "command", 150, "points", "Ripser")
def _(n, shop):
    path, ripser = shop.folder / "points.csv", shutil.which("ripser")
    np.savetxt(path, shop.knot(n), "%.9g", ",")
    arguments = ["--format", "point-cloud", path]
    return [*COMMAND, "barcode", *arguments], ripser and [ripser, *arguments]


@case("H1 of 50-point clouds", "batch", 1000, "clouds", "a loop on redzed-tda")
def _(n, shop):
    clouds = [shop.knot(50) for _ in range(n)]
    theirs = partial(each, rips_peers.SETTINGS["redzed-tda"], [Problem(c, 1) for c in clouds])
    return partial(isorips.persistence_batch, clouds), theirs


@case("H1 of 50-point clouds", "estimator", 1000, "clouds", "GUDHI's estimator")
def _(n, shop):
    from gudhi.sklearn.rips_persistence import RipsPersistence

    from isorips.estimators import VietorisRips

    clouds = [shop.knot(50) for _ in range(n)]
    estimators = VietorisRips(), RipsPersistence([0, 1])
    return [partial(estimator.fit_transform, clouds) for estimator in estimators]


@case("sublevel sets of an image", "drop-in", 100_000, "pixels", "ripser.py")
def _(n, shop):
    image = shop.rng.normal(size=(n // 500, 500)).cumsum(axis=1)
    return partial(isorips.lower_star_img, image), partial(call, "ripser", "lower_star_img", image)


@case("exact Wasserstein", "function", 200, "bars", "POT")
def _(n, shop):
    pair = shop.diagram(n), shop.diagram(n)
    theirs = partial(call, "gudhi.wasserstein", "wasserstein_distance", *pair)
    return partial(isorips.wasserstein, *pair), theirs


@case("exact Wasserstein", "drop-in", 200, "bars", "persim")
def _(n, shop):
    pair = shop.diagram(n), shop.diagram(n)
    return partial(compat.wasserstein, *pair), partial(call, "persim", "wasserstein", *pair)


@case("Wasserstein within 1%", "function", 200, "bars", "Hera")
def _(n, shop):
    pair = shop.diagram(n), shop.diagram(n)
    theirs = partial(call, "gudhi.hera", "wasserstein_distance", *pair, delta=0.01)
    return partial(isorips.wasserstein, *pair, rtol=0.01), theirs


@case("bottleneck", "function", 500, "bars", "GUDHI")
def _(n, shop):
    pair = shop.diagram(n), shop.diagram(n)
    return partial(isorips.bottleneck, *pair), partial(call, "gudhi", "bottleneck_distance", *pair)


@case("Wasserstein, all pairs", "batch", 20, "diagrams", "a loop on Hera")
def _(n, shop):
    diagrams = [shop.diagram(20) for _ in range(n)]
    hera = partial(call, "gudhi.hera", "wasserstein_distance")
    theirs = partial(diagram_distances.all_pairs, hera, diagrams)
    return partial(isorips.pairwise_distances, diagrams), theirs


@case("loading text vectors", "function", 3000, "words", "gensim")
def _(n, shop):
    from gensim.models import KeyedVectors

    path, table = shop.folder / "v.vec", shop.topics(n, 300).astype(np.float32).round(4)
    text.Embeddings([f"word{i}" for i in range(n)], table, normalize=False).save(path)
    return partial(text.Embeddings.load, path), partial(KeyedVectors.load_word2vec_format, path)


def _score_in_a_loop(sources, targets, vectors):
    sides = map(sentence_pipeline.Language, vectors)
    return sentence_pipeline.score_pairs(sources, targets, *sides, ["opd0", "opd1"])


@case("scoring by opd0 and opd1", "function", 500, "pairs", "a loop on SciPy and redzed-tda")
def _(n, shop):
    pairs = shop.news(n)
    ours = partial(text.score_pairs, *pairs, *shop.aligned, ["opd0", "opd1"])
    return ours, partial(_score_in_a_loop, *pairs, shop.aligned)


@case("scoring by opd0 and opd1", "command", 500, "pairs", "that loop, with no start-up")
def _(n, shop):
    pairs = shop.news(n)
    files = shop.lines("sources", pairs[0]), shop.lines("targets", pairs[1])
    ours = [*COMMAND, "score", *files, *shop.vector_options, "-m", "opd0,opd1"]
    return ours, partial(_score_in_a_loop, *pairs, shop.aligned)


@case("Procrustes", "function", 10_000, "word pairs", "SciPy")
def _(n, shop):
    vectors, pairs = shop.vectors(), shop.dictionary[:n]
    ours = partial(text.align, *vectors, "procrustes", dictionary=pairs)
    return ours, partial(retrieval.procrustes, *vectors, pairs)


case("alignment with no dictionary", "function", 3500, "words", "")(
    lambda n, shop: (partial(text.align, *shop.vectors(n)), None)
)


@case("word translation by CSLS", "function", 300, "words", "NumPy")
def _(n, shop):
    words = shop.rng.choice(shop.aligned[0].words, n).tolist()
    return [partial(f, words, *shop.aligned) for f in (text.translate, retrieval.translate)]


@case("retrieval of a tenth", "function", 2000, "candidates", "NumPy and SciPy")
def _(n, shop):
    sources, targets = shop.news(n)
    arguments = sources[: n // 10], targets, *shop.aligned
    return partial(text.retrieve, *arguments), partial(retrieval.retrieve, *arguments)


@case("retrieval of a tenth", "command", 2000, "candidates", "the same, with no start-up")
def _(n, shop):
    sources, targets = shop.news(n)
    files = shop.lines("queries", sources[: n // 10]), shop.lines("candidates", targets)
    theirs = partial(retrieval.retrieve, sources[: n // 10], targets, *shop.aligned)
    return [*COMMAND, "retrieve", *files, *shop.vector_options], theirs


case("building concepts", "function", 10_000, "word pairs", "")(
    lambda n, shop: (partial(Concepts.from_lexicons, {("en", "de"): shop.dictionary[:n]}), None)
)


def _rewriting(n, shop):
    concepts = Concepts.from_lexicons({("en", "de"): shop.dictionary})
    concepts.save(shop.folder / "concepts.json")
    corpus, output = shop.lines("corpus", shop.news(n)[0]), shop.folder / "rewritten"
    identifiers = {word.casefold(): c.id for c in concepts for word in c.words("en")}
    theirs = partial(regex_rewriting.rewrite_file, identifiers, "en", corpus, output)
    return concepts, corpus, output, theirs


@case("rewriting a corpus", "function", 100_000, "lines", "a loop on re and dict")
def _(n, shop):
    concepts, corpus, output, theirs = _rewriting(n, shop)
    return partial(concepts.rewrite_file, corpus, "en", output), theirs


@case("rewriting a corpus", "command", 100_000, "lines", "that loop, with no start-up")
def _(n, shop):
    _, corpus, output, theirs = _rewriting(n, shop)
    arguments = shop.folder / "concepts.json", "en", corpus, "-o", output
    return [*COMMAND, "concepts", "rewrite", *arguments], theirs
