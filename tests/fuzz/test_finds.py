"""Faults that were found, each with its right answer."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import pdist, squareform

import isorips
from fuzz.fuzzing import fuzz
from isorips import _metrics, _native
from isorips.concepts import Concepts
from isorips.distributed._folder import store_plan, stored_plan
from isorips.text import Combination, Embeddings, read_dictionary, retrieve, score_pairs
from isorips.text._jobs.pair_files import PairFile
from isorips.text._numeric import _arithmetic
from isorips.text._numeric.array_files import map_arrays, write_arrays
from isorips.text._numeric.neighbours import unit
from isorips.text._vector_files import _numbers

POINTS = np.random.default_rng(0).normal(size=(9, 3))


@pytest.mark.parametrize("offsets", [[0, 3], [-1, 1], [2, 1], [0, 2**63 - 1]])
def test_offsets_outside_their_array(offsets):
    offsets, letters, row = np.array(offsets), np.zeros(2, np.uint8), np.ones((1, 2))
    with pytest.raises(ValueError, match="do not fit"):
        _arithmetic.average_rows(row, np.zeros(2, np.int32), offsets, row.copy(), 0)
    with pytest.raises(ValueError, match="within"):
        _arithmetic.hash_ngrams(letters, offsets, 1, 2, 5)
    with pytest.raises(ValueError, match="within"):
        _numbers.format_rows(letters, offsets, row)


def test_a_reordering_ends_whatever_its_zoom():
    large, small = (squareform(pdist(points))[None] for points in (POINTS, POINTS[:5]))

    def case(rng):
        zoom = np.ones((9, 5))
        zoom[rng.randrange(9), 0] = 1e30
        orders = _native.core.best_orders(large + np.tri(9), small, zoom, 1)
        assert [sorted(order[0]) for order in orders] == [list(range(9)), list(range(5))]

    fuzz("zoom", 0, case)  # one round, under its watch on the time


def test_towers_of_marks_and_long_word_lists_take_linear_time(tmp_path):
    tower = "b" + "\u0301\u0316" * 400_000
    (tmp_path / "words").write_text("word\n" * 200_000)

    def case(_):
        assert Embeddings("ac", np.eye(2)).known_words(f"a {tower} c") == ["a", "c"]
        concepts = Concepts.from_lexicons({("en", "de"): [("a", "c"), (tower, "d")]})
        assert len(concepts.rewrite(f"a {tower} c", "en")) == 3
        with pytest.raises(ValueError, match="no pair"):
            read_dictionary(tmp_path / "words")

    fuzz("towers", 0, case)


@pytest.mark.parametrize(("name", "kind"), [("starts", "f8"), ("rows", "i8"), ("exact", "f4")])
def test_a_mapped_array_of_another_type(tmp_path, name, kind):
    Embeddings("abcdefghi", POINTS).save(tmp_path / "sound")
    stored = map_arrays(tmp_path / "sound")
    with open(tmp_path / "odd", "wb") as file:
        write_arrays(
            file, stored.settings, stored.arrays | {name: stored.arrays[name].astype(kind)}
        )
    with pytest.raises(ValueError, match=f"odd: the file is damaged .its {name}"):
        Embeddings.load(tmp_path / "odd")


def test_an_npy_header_that_never_closes(tmp_path):
    (tmp_path / "a").write_bytes(b"\x93NUMPY\1\0\4\0{(1\n")
    with pytest.raises(ValueError, match=r"not a \.npy file"):
        isorips.read_points(tmp_path / "a")


def test_a_weight_beyond_any_float(tmp_path):
    stored = {"format": "isorips combination", "version": 1}
    stored |= {name: {"isdm": 10**400} for name in ("weights", "means", "deviations")}
    (tmp_path / "sum").write_text(json.dumps(stored))
    with pytest.raises(ValueError, match="must be finite"):
        Combination.load(tmp_path / "sum")


@pytest.mark.parametrize("parts", [[], [[0, 0, 5]], [[0, 0, 5], [0, 6]], [[1]], [["0"]]])
def test_a_manifest_that_leaves_out_rows(tmp_path, parts):
    job = {"inputs": [["a.tsv", 10, 20]]}
    store_plan(tmp_path, job, {"parts": parts})
    with pytest.raises(ValueError, match="parts are damaged"):
        stored_plan(tmp_path, job)


def test_parquet_text_that_is_not_utf8(tmp_path):
    arrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    broken = arrow.array([b"a\xff"]).view(arrow.string())
    parquet.write_table(arrow.table({"source": broken, "target": ["b"]}), tmp_path / "pairs")
    with pytest.raises(ValueError, match="pairs: not a whole Parquet file"):
        list(PairFile([tmp_path / "pairs"]))


def test_a_lone_surrogate_in_a_concept_is_saved(tmp_path):
    concepts = Concepts.from_lexicons({("en", "de"): [("a\ud800", "b")]})
    concepts.save(tmp_path / "saved")
    assert list(Concepts.load(tmp_path / "saved")) == list(concepts)


def test_distances_whose_squares_overflow():
    with pytest.raises(ValueError, match="cost"):
        score_pairs([POINTS * 1e200], [POINTS * 1e200], methods="osdm")


def test_a_column_that_counts_the_rows_is_asked_about(tmp_path):
    text = "".join(f"{i},{x},{y}\n" for i, (x, y, _) in enumerate(POINTS))
    (path := tmp_path / "a").write_text(text)
    with pytest.raises(ValueError, match="the first column counts the rows"):
        isorips.read_points(path)
    assert_array_equal(isorips.read_points(path, columns=[2, 3]).data, POINTS[:, :2])
    assert isorips.read_points(path, format="point-cloud").data.shape == (9, 3)
    path.write_text("x,y,z\n" + text)
    assert isorips.read_points(path).data.shape == (9, 3)


@pytest.mark.parametrize(("scale", "kind"), [(1e200, "f8"), (1e-60, "f8"), (1e-39, "f4")])
def test_search_ignores_the_scale_of_vectors(scale, kind):
    def found(table):
        vectors, texts = Embeddings("abcdefghi", table, normalize=False), ["a b c", "d e", "f a g"]
        return retrieve(texts, texts, vectors, vectors).scores

    scaled = (POINTS * scale).astype(kind)
    assert_allclose(unit(scaled), unit(POINTS), atol=1e-4)
    assert_allclose(found(scaled), found(POINTS), atol=1e-3)


@pytest.mark.parametrize("metric", ["se", "s", "mahal", "mah", "dice", "sokalsneath", "yule"])
def test_scipys_metrics_mean_what_it_documents(metric, monkeypatch):
    monkeypatch.setattr(_metrics, "_BLOCK_WORK", 1)
    points = np.where(POINTS > -0.5, POINTS, 0) + np.eye(9, 3)
    expected = pdist(points != 0 if metric in ("dice", "sokalsneath", "yule") else points, metric)
    assert_allclose(isorips.distance_matrices([points], metric=metric)[0], squareform(expected))
