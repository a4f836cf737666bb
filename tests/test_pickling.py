"""Every public object goes to another process and back, and works there."""

import dataclasses
import inspect
import multiprocessing
import operator
import pickle
import warnings
from pathlib import Path

import numpy as np
import pytest

import isorips
from isorips import distances, distributed, text
from isorips._extras import MissingExtra
from isorips.text import evaluation
from isorips.text._jobs.pair_files import PairFile
from isorips.text._jobs.summary import Summary
from isorips.text._retrieval.corpus import LongSentence
from isorips.text._scoring.pairs import SentenceTooLong
from isorips.text.evaluation.quality import evaluate_quality

joblib = pytest.importorskip("joblib")
estimators = pytest.importorskip("isorips.estimators")
EXAMPLE = Path(text.__file__).parent / "example"
RNG = np.random.default_rng(0)
POINTS, CLOUDS = RNG.normal(size=(150, 2)), RNG.normal(size=(40, 20, 2))


def content(value):
    """All that an object shows in public, as plain data."""
    if isinstance(value, np.ndarray):
        return value.dtype.str, value.shape, value.tobytes()
    if isinstance(value, float | Path):
        return repr(value)
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, text.Embeddings):
        return value.words, content(value.vectors), value.known_words("The HOUSE, das Haus")
    if dataclasses.is_dataclass(value):
        names = [field.name for field in dataclasses.fields(value)]
    else:
        names = [*getattr(value, "__dict__", ()), *getattr(value, "__slots__", ())]
    found = {name: content(getattr(value, name)) for name in sorted(names) if name[0] != "_"}
    if isinstance(value, Exception):
        return type(value), str(value), getattr(value, "name", None), found
    if isinstance(value, dict):
        return [(key, content(item)) for key, item in value.items()], found
    if isinstance(value, list | tuple):
        return type(value), list(map(content, value)), found
    assert found, f"nothing of a {type(value).__name__} would be compared"
    return type(value), found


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
    coverage = scores.source_coverage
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
        text.AlignmentError("no map"),
        SentenceTooLong(3, 1001),
        LongSentence("query", 3, 1001),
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
    modules = isorips, distances, distributed, estimators, evaluation, text
    public = {getattr(module, name) for module in modules for name in module.__all__}
    tried = {type(call[1][0]) for call in calls if call[0] is operator.getitem}
    assert set(filter(inspect.isclass, public)) - tried == {text.Encoder}  # in test_encoder.py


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
        with pytest.raises(SentenceTooLong, match="pair 0 has a sentence of 1,001"):
            pool.apply_async(text.score_pairs, [[np.ones((1001, 2))]] * 2).get(60)


def test_joblib_with_arrays_as_read_only_maps(calls):
    from joblib.externals.loky import get_reusable_executor

    try:
        parallel = joblib.Parallel(2, max_nbytes=0, timeout=60)
        check(calls, parallel(joblib.delayed(call[0])(*call[1:]) for call in calls))
    finally:
        get_reusable_executor(reuse=True).shutdown()
