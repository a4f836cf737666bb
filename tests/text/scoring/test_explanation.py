import numpy as np
import pytest

from isorips.text import Combination, Embeddings, explain, score_pairs
from isorips.text._scoring.methods import METHODS

WORDS = list("abcdefghijklmnop")
TABLE = Embeddings(WORDS, np.random.default_rng(0).normal(size=(len(WORDS), 7)))
CAPITALS = Embeddings([word.upper() + "x" for word in WORDS], TABLE.vectors, normalize=False)


@pytest.mark.parametrize(
    "options",
    [{}, {"sequence_edges": True, "raw_positions": True, "metric": "cityblock"}],
)
def test_the_costs_add_up_to_each_score(options):
    rng = np.random.default_rng(1)
    sides = [[" ".join(rng.choice(WORDS, n)) for n in rng.integers(2, 16, 20)] for _ in "st"]
    methods = [*METHODS, "inverse_isdm"]
    own = rng.normal(size=20)
    weights = {"opd0": 1, "own": -2}
    ones = dict.fromkeys(weights, 1)
    options = options | {
        "stopwords": (["a"], None),
        "combination": Combination(weights, ones, ones),
    }
    scores = score_pairs(*sides, TABLE, TABLE, methods, columns={"own": own}, **options)
    for i, pair in enumerate(zip(*sides, strict=True)):
        found = explain(*pair, TABLE, TABLE, methods, columns={"own": own[i]}, **options)
        assert list(found) == list(scores)
        for name, (distance, parts) in found.items():
            costs = [part.cost for part in parts]
            assert [distance, sum(costs)] == pytest.approx([scores[name][i]] * 2, abs=1e-9), name
            assert costs == sorted(costs, reverse=True)


def test_shuffled_words_and_their_bars_find_their_partners():
    found = explain(
        "a b c d e", "Dx Ax Ex Cx Bx", TABLE, CAPITALS, ["gsdm", "clm", "nearest", "pd0"]
    )
    for name in "gsdm", "clm", "nearest":
        pairs = sorted((part.source, part.target) for part in found[name].parts)
        assert pairs == [(word, word.upper() + "x") for word in "abcde"]
    assert len(found["pd0"].parts) == 4
    for part in found["pd0"].parts:
        u, v = (TABLE.vectors[WORDS.index(word)] for word in part.source.split()[::2])
        assert part.source_bar == part.target_bar == pytest.approx((0, np.linalg.norm(u - v)))
        assert set(part.target.lower().replace("x", "")) == set(part.source)


@pytest.mark.parametrize("swap", [False, True])
def test_a_stray_word_costs_the_most(swap):
    sides = [("a b c d", TABLE), ("Ax Bx Px Cx Dx", CAPITALS)][:: -1 if swap else 1]
    found = explain(sides[0][0], sides[1][0], sides[0][1], sides[1][1], ["clm", "pd0"])
    assert found["clm"].parts[0][1 + (not swap)] == "Px"
    assert found["pd0"].parts[0][1 + swap] is None
    assert f"clm {found['clm'].distance:.4f}\n" in str(found)


def test_arrays_and_empty_sentences():
    found = explain(TABLE.vectors[:2], iter(["a"]), None, TABLE, "opd0")
    assert found["opd0"].parts[0][1:3] == ("#0 \N{EN DASH} #1", None)
    assert found.target_words == ["a"]
    distance, parts = explain("a", "unknown", TABLE, TABLE)["isdm"]
    assert np.isnan(distance)
    assert parts == []
