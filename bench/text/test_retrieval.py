"""Alignment with no dictionary on one thread, and retrieval among a million candidates."""

import sys
from functools import partial

import numpy as np
import pytest

from features import Workshop, save_best
from isorips.text import Embeddings, align
from isorips.text.evaluation import word_translation
from trials import trial


@pytest.mark.parametrize("contender", ["isorips, one thread"])
@pytest.mark.parametrize("method", ["auto", "unsupervised"])
@pytest.mark.parametrize("language", ["de", "es"])
def test_alignment(benchmark, data_dir, language, method, contender):
    vectors = [Embeddings.load(data_dir / f"text/vectors/{n}.npz") for n in ("en", language)]
    benchmark.group = f"align en-{language}, {method}"
    aligned = benchmark.pedantic(align, (*vectors, method), {"n_jobs": 1})
    test = data_dir / f"text/lexicon-muse/en-{language}.5000-6500.txt"
    assert word_translation(test, *aligned).precision[1] > 0.6


@pytest.mark.skipif(sys.platform != "linux", reason="reads peak memory from /proc")
@pytest.mark.parametrize("contender", ["isorips", "isorips with Faiss"])
def test_a_million_candidates(benchmark, data_dir, tmp_path, contender):
    """20,000 real translations, hidden among sentences spliced from thirds of three of them."""
    if "Faiss" in contender:
        pytest.importorskip("faiss")
    shop = Workshop(0, tmp_path, lambda: data_dir)
    queries, candidates = shop.news(20_000)
    thirds = [[" ".join(part) for part in np.array_split(s.split(), 3)] for s in candidates]
    draws = shop.rng.integers(len(thirds), size=(980_000, 3)).tolist()
    candidates += [f"{thirds[a][0]} {thirds[b][1]} {thirds[c][2]}" for a, b, c in draws]
    job = partial(
        save_best, search="faiss" if "Faiss" in contender else "exact", result=tmp_path / "r"
    )
    benchmark.group = "20,000 queries among a million candidates"
    found = benchmark.pedantic(trial, (job, (queries, candidates, *shop.aligned), 1800))
    precision = np.mean(np.load(tmp_path / "r.npy") == np.arange(len(queries)))
    benchmark.extra_info.update({"MB": round(found.megabytes), "P@1": round(100 * precision, 1)})
    assert found.megabytes < 3000
    assert precision > 0.7
