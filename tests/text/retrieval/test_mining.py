import numpy as np
import pytest

from isorips.text import Embeddings, align, mine
from isorips.text._jobs.pair_files import PairFile
from isorips.text._retrieval.copies import untranslated
from toy_languages import languages, parallel_text


@pytest.fixture(scope="module")
def vectors():
    return languages(count=3000, dimensions=100, noise=0.5, rotate=False)


def f1_by_length(found, paired):
    """For each number of pairs kept, where source i translates target i if i < paired."""
    right = (found.sources == found.targets) & (found.sources < paired)
    return 2 * np.cumsum(right) / (paired + np.arange(1, len(found) + 1))


def check_threshold(sources, targets, vectors, size, paired):
    sides = sources[:size], targets[:paired] + targets[size : 2 * size - paired]
    found, every = mine(*sides, *vectors), mine(*sides, *vectors, 0)
    assert f1_by_length(found, paired)[-1] > f1_by_length(every, paired).max() - 0.03
    assert np.array_equal(found.sources, every.sources[every.scores >= found.threshold])


def test_mining_is_one_to_one_and_leaves_the_unpaired(vectors):
    sources, targets = parallel_text(*vectors, 500)
    sources, targets = [*sources[:300], sources[250]], [*targets[200:], *[targets[250]] * 9]
    found = mine(sources, targets, *vectors)
    right = {(sources[i], targets[j]) for i, j in zip(found.sources, found.targets, strict=True)}
    assert right >= set(zip(sources[200:300], targets[:100], strict=True))
    assert 101 <= len(found) < 110
    assert len(set(found.sources)) == len(set(found.targets)) == len(found)
    assert (np.diff(found.scores) <= 0).all()
    stricter = mine(sources, targets, *vectors, found.scores[9])
    assert np.array_equal(stricter.sources, found.sources[:10])


@pytest.mark.parametrize("paired", [100, 400, 800])
@pytest.mark.parametrize(("dimensions", "noise"), [(16, 0.3), (50, 1.4), (200, 2)])
def test_the_threshold_is_nearly_the_best(dimensions, noise, paired):
    vectors = languages(count=3000, dimensions=dimensions, noise=noise, rotate=False)
    check_threshold(*parallel_text(*vectors, 1500), vectors, 800, paired)


@pytest.mark.parametrize("kind", ["parallel-wmt-news", "parallel-tatoeba"])
def test_the_threshold_on_real_text(data_dir, kind):
    data = data_dir / "text"
    en, es = (Embeddings.load(data / f"vectors/{name}.npz") for name in ("en", "es"))
    aligned = align(en, es, "procrustes", dictionary=data / "lexicon-muse/en-es.0-5000.txt")
    batches = PairFile([data / kind / "en-es.tsv.gz"], source="en", target="es")
    pairs = [pair for b in batches for pair in zip(b.sources, b.targets, strict=True)]
    pairs = [pairs[i] for i in np.random.default_rng(0).permutation(len(pairs))]
    for paired in 300, 1000:
        check_threshold(*map(list, zip(*pairs, strict=True)), aligned, 1000, paired)


def test_text_with_no_translations_or_few_sentences(vectors):
    sources, targets = parallel_text(*vectors, 600)
    assert len(mine(sources[:300], targets[300:], *vectors)) <= 3
    for count in 1, 3, 9, 10:
        for given in targets[:count], targets[:300], targets[:count] * 20:
            found = mine(sources[:count], given, *vectors)
            assert sorted(found.sources) == list(range(count))
            assert all(
                given[j] == targets[i] for i, j in zip(found.sources, found.targets, strict=True)
            )
    with pytest.raises(ValueError, match="must be a number"):
        mine(sources, targets, *vectors, np.nan)


@pytest.mark.parametrize("copy", [str, str.upper, "{} (1).".format, lambda s: s[:-5], str.split])
@pytest.mark.parametrize("side", [0, 1])
def test_an_untranslated_copy_is_never_mined(vectors, copy, side):
    words = [*vectors[0].words, *vectors[1].words]
    both = Embeddings(words, np.vstack([v.vectors for v in vectors]), normalize=False)
    text = list(parallel_text(*vectors, 200))
    text[side] = text[side][:150] + [copy(s) for s in text[1 - side][100:]]
    found = mine(*map(iter, text), both, both)
    assert sorted(found.sources) == sorted(found.targets) == list(range(150))
    assert np.array_equal(found.sources, found.targets)


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        ("Good morning!", "good morning", True),
        (
            "We shall meet at the station, if the train is late.",
            "We shall meet at the station",
            True,
        ),
        ("我们明天参观国家博物馆", "我们明天去参观国家博物馆。", True),
        ("With Ann Lee, Bo Ek and Jo Day, 2019", "Mit Ann Lee, Bo Ek und Jo Day, 2019", False),
        ("He has lived in Berlin for a year", "in Berlin", False),
        ("", None, False),
    ],
)
def test_what_counts_as_a_copy(source, target, expected):
    assert untranslated([source], [target], np.array([[0, -1]])).tolist() == [[expected, False]]
