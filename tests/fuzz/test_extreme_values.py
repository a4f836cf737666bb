"""Huge, tiny, equal and undefined numbers give the oracle's answer, or a ValueError."""

import numpy as np
import pytest

import isorips
from fuzz.fuzzing import fuzz, mutated_values
from isorips._inputs import ItemError
from isorips.text import Embeddings, retrieve, score_pairs, translate
from matching_oracles import exhaustive
from rips_oracles import sorted_diagrams, textbook_diagrams

METHODS = ["isdm", "osdm", "gsdm", "pd0", "pd1", "opd0", "opd1", "clm"]


def is_refusal(error):
    return type(error) in (ValueError, ItemError)


def sample(rng, *shape):
    return np.random.default_rng(rng.getrandbits(32)).random(shape).astype(rng.choice("fd"))


def test_persistence():
    def case(rng):
        upper = np.triu(mutated_values(rng, sample(rng, 6, 6)), 1)
        matrix = upper + upper.T
        found = isorips.persistence(matrix, 2, metric="precomputed")
        assert sorted_diagrams(found) == textbook_diagrams(matrix, 2)

    fuzz("persistence", 60, case, is_refusal)


@pytest.mark.parametrize("solver", ["dense", "paths", "auction"])
def test_distances(solver):
    def case(rng):
        a, b = (np.sort(mutated_values(rng, sample(rng, 3, 2))).astype(float) for _ in "ab")
        order, ground = rng.choice([1, 2, 3.5, np.inf]), rng.choice([1, 2, np.inf])
        found = isorips.wasserstein(a, b, order=order, ground=ground, solver=solver)
        assert found >= 0
        if max(abs(a).max(), abs(b).max()) < 1e300:
            assert found == pytest.approx(exhaustive(a, b, order, ground), rel=1e-9, abs=1e-300)

    fuzz(solver, 40, case, is_refusal)


def test_sentences_as_vectors():
    def case(rng):
        a, b = ([mutated_values(rng, sample(rng, rng.randint(1, 6), 3))] for _ in "ab")
        method = rng.choice(METHODS)
        assert score_pairs(a, b, methods=method, n_jobs=1)[method][0] >= 0

    fuzz("sentences", 150, case, is_refusal)


def test_retrieval_and_translation():
    def case(rng):
        table = mutated_values(rng, sample(rng, 6, 3))
        vectors = Embeddings("abcdef", table, normalize=rng.random() < 0.3)
        texts, method = ["a b c", "d e", "f a"], rng.choice(["matching", "paper"])
        found = retrieve(texts, texts, vectors, vectors, 1, method=method, weights={}, n_jobs=1)
        assert (np.isfinite(found.scores) == (found.indices >= 0)).all()
        translate("abcdef", vectors, vectors, n_jobs=1)

    fuzz("retrieval", 40, case, is_refusal)
