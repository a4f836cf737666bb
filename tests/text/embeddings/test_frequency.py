import numpy as np
from numpy.testing import assert_allclose

from isorips.text import Embeddings
from isorips.text.evaluation import toy_retrieval


def unit(rows):
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def test_rare_words_do_not_move_the_centre():
    vectors = np.random.default_rng(0).normal(size=(30_000, 4))
    vectors[20_001:] += 5
    vectors[7] = 0
    words, filled = [f"w{i}" for i in range(len(vectors))], np.delete(vectors, 7, axis=0)
    expected = unit(unit(filled) - unit(filled[:20_000]).mean(axis=0))
    for size in 20_001, 20_002, 30_000:
        found = Embeddings(words[:size], vectors[:size]).vectors
        assert_allclose(np.delete(found, 7, axis=0), expected[: size - 1], atol=1e-12)


def test_the_toy_experiment_reaches_ninety_both_ways(data_dir):
    en, it = (Embeddings.load(data_dir / f"text/vectors/{name}.npz") for name in ("en", "it"))
    dictionary = data_dir / "text/lexicon-dinu/OPUS_en_it_europarl_train_5K.txt"
    assert min(way.precision[1] for way in toy_retrieval(dictionary, en, it, repeats=3)) > 0.9
