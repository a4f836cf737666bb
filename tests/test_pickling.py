"""Every public object goes to another process and back, and works there."""

import inspect
import io
import multiprocessing
import operator
import pickle
import sys
import warnings
from pathlib import Path

import numpy as np
import pytest

import isorips
from contents import content
from isorips import concepts, distances, distributed, text
from isorips._extras import MissingExtra
from isorips.text import evaluation
from isorips.text._jobs.pair_files import PairFile
from isorips.text._jobs.summary import Summary
from isorips.text._scoring.pairs import SentenceTooLong
from isorips.text.evaluation._quality import evaluate_quality

joblib = pytest.importorskip("joblib")
estimators = pytest.importorskip("isorips.estimators")
PUBLIC = isorips, concepts, distances, distributed, estimators, evaluation, text
EXAMPLE = Path(text.__file__).parent / "example"
RNG = np.random.default_rng(0)
POINTS, CLOUDS = RNG.normal(size=(150, 2)), RNG.normal(size=(40, 20, 2))


@pytest.fixture(scope="module")
def calls(tmp_path_factory):
    """A function and its arguments, which are our objects, as are most of the results."""
    path = tmp_path_factory.mktemp("vectors") / "de.isovec"
    en, de = (text.Embeddings.load(EXAMPLE / f"{code}.npz", False) for code in ("en", "de"))
    de.save(path)
    de = text.Embeddings.load(path, False)
    pairs = next(iter(PairFile([EXAMPLE / "pairs.tsv"])))
    sources, targets = pairs.sources[:12], pairs.targets[:12]
    batch = isorips.persistence_batch(CLOUDS)
    diagrams = distances.Diagrams(batch.diagrams[1], batch.offsets[1])
    result = isorips.persistence(POINTS, cycles=True, cocycles=True)
    scores = text.score_pairs([*sources, "zzz"], [*targets, "zzz"], en, de)
    combination = text.Combination.fit(scores, {"opd0": 1, "isdm": 2})
    rips = isorips.Rips(verbose=False)
    rips.fit_transform(POINTS)
    words = [(word, word) for word in en.words[:300]]
    aligned = text.align(en, en, "procrustes", dictionary=words)
    both = text.Embeddings.load(EXAMPLE / "aligned.npz")
    coverage = scores.source_coverage
    built = concepts.Concepts.from_lexicons({("en", "de"): [("fox", "Fuchs")]})
    objects = [
        result,
        batch,
        diagrams,
        isorips.distance_matrices(CLOUDS),
        isorips.match_diagrams(batch[0].diagrams[1], batch[1].diagrams[1]),
        isorips.ripser(RNG.normal(size=(1100, 2)), maxdim=0, n_perm=5),
        isorips.ripser(POINTS, do_cocycles=True),
        rips,
        estimators.VietorisRips([0, 1]).fit(CLOUDS),
        en,
        de,
        aligned,
        scores,
        coverage,
        combination,
        text.retrieve(sources, sources, *aligned, k=3),
        text.mine(sources, sources, *aligned),
        text.explain(sources[0], targets[0], en, de),
        evaluation.word_translation(words, *aligned),
        evaluate_quality(EXAMPLE / "pairs.tsv", en, de, "opd0", gold="match"),
        distributed.Report([path], 1),
        distributed.ScoreReport([path], 1, 2, 0, 0, coverage, coverage, {}, Summary([], {}), []),
        built,
        built.lookup("fox", "en"),
        concepts.Recipe.paper(),
        concepts.Relatedness(0.5, (0.25, 0.75), 9, 1.0),
        isorips.PointFile(POINTS, "euclidean", "point cloud"),
        text.Filter.fit(pairs.sources, pairs.targets, both, both),
        text.AlignmentError("no map"),
        SentenceTooLong("pair", 3, 1001),
        MissingExtra("not installed", name="dask"),
    ]
    return [
        *((operator.getitem, [item], 0) for item in objects),
        (isorips.persistence, POINTS, 2),
        (isorips.persistence_batch, objects[3]),
        (isorips.pairwise_distances, diagrams),
        (isorips.Persistence.loops, result, 0),
        (isorips.Rips.fit_transform, rips, CLOUDS[0]),
        (estimators.VietorisRips.transform, objects[8], CLOUDS),
        (text.score_pairs, sources, targets, en, de),
        (text.retrieve, sources, sources, *aligned),
        (combination, scores),
        (str, objects[17]),
    ]


def check(calls, results):
    for (function, *arguments), result in zip(calls, results, strict=True):
        assert content(result) == content(function(*arguments)), type(result)


def test_no_public_class_is_left_out(calls):
    public = {getattr(module, name) for module in PUBLIC for name in module.__all__}
    tried = {type(call[1][0]) for call in calls if call[0] is operator.getitem}
    assert set(filter(inspect.isclass, public)) - tried == {text.Encoder}  # in test_encoder.py


def test_pickles_name_public_modules_and_no_file_within_a_package(calls):
    named = set()

    class Watching(pickle.Unpickler):
        def find_class(self, module, name):
            named.add((module, name))
            return super().find_class(module, name)

    objects = [call[1][0] for call in calls if call[0] is operator.getitem]
    Watching(io.BytesIO(pickle.dumps(objects))).load()
    ours = {(module, name) for module, name in named if module.startswith("isorips")}
    public = {name for module in PUBLIC for name in module.__all__}
    assert {("isorips", "Persistence"), ("isorips.text", "Embeddings")} <= ours
    assert not [(module, name) for module, name in ours if name in public and "._" in module]
    files = {m for m, _ in ours if "._" in m and not hasattr(sys.modules[m], "__path__")}
    assert files <= {"isorips._extras"}


@pytest.mark.parametrize("protocol", [2, pickle.HIGHEST_PROTOCOL])
def test_pickle(calls, protocol):
    copies = pickle.loads(pickle.dumps(calls, protocol))
    check(calls, [function(*arguments) for function, *arguments in copies])


@pytest.mark.parametrize(
    "method", sorted({"fork", "spawn"} & {*multiprocessing.get_all_start_methods()})
)
def test_multiprocessing(calls, method):
    isorips.persistence_batch(CLOUDS, n_jobs=2)  # threads have run before the fork
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*fork", DeprecationWarning)  # others' idle threads
        pool = multiprocessing.get_context(method).Pool(1)
    with pool:
        check(calls, [pool.apply_async(call[0], call[1:]).get(60) for call in calls])
        threaded = pool.apply_async(isorips.persistence_batch, [CLOUDS], {"n_jobs": 2})
        assert content(threaded.get(60)) == content(isorips.persistence_batch(CLOUDS))
        with pytest.raises(SentenceTooLong, match="pair 0: a sentence has 1,001"):
            pool.apply_async(text.score_pairs, [[np.ones((1001, 2))]] * 2).get(60)


def test_joblib_with_arrays_as_read_only_maps(calls):
    from joblib.externals.loky import get_reusable_executor

    try:
        parallel = joblib.Parallel(2, max_nbytes=0, timeout=60)
        check(calls, parallel(joblib.delayed(call[0])(*call[1:]) for call in calls))
    finally:
        get_reusable_executor(reuse=True).shutdown()
