import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from isorips import _native
from isorips.text._numeric.neighbours import nearest
from isorips.text._scoring.spelling import letter_groups


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize(
    ("m", "n", "k"), [(1, 1, 3), (5, 70, 1), (1100, 2100, 10), (600, 300, 40), (0, 4, 2)]
)
def test_nearest_is_a_stable_sort(instruction_set, m, n, k, threads):
    rng = np.random.default_rng(m)
    a, b = (rng.integers(-3, 4, (size, 6)).astype(np.float32) for size in (m, n))  # many ties
    for found, products in zip(nearest(a, b, k, k, threads), (a @ b.T, b @ a.T), strict=True):
        order = np.argsort(-products, axis=1, kind="stable")[:, :k]
        assert np.array_equal(found.indices, order)
        assert np.array_equal(found.values, np.take_along_axis(products, order, 1))


def test_nan_is_never_a_neighbour(instruction_set):
    b = np.ones((200, 1), np.float32)
    b[1:] = np.nan
    found = nearest(np.ones((1, 1), np.float32), b, 3, 0, 1)[0]
    assert found.indices.tolist() == [[0, -1, -1]]
    assert found.hubness().tolist() == [1]


def bits(groups):
    return [int.from_bytes(row.tobytes(), "little") for row in groups]


def dice(a, b):
    return 2 * (a & b).bit_count() / (a.bit_count() + b.bit_count())


def test_letter_groups_find_cognates_and_only_equal_numbers():
    words = ["president", "président", "presidente", "cucumber", "1,500", "1.500", "1,501", "a"]
    found = dict(zip(words, bits(letter_groups(words)), strict=True))
    assert found["president"] == found["président"]
    assert dice(found["president"], found["presidente"]) > 0.7
    assert dice(found["president"], found["cucumber"]) < 0.25
    assert found["1,500"] == found["1.500"]
    assert dice(found["1,500"], found["1,501"]) < 0.25
    assert found["a"].bit_count() == 1


def random_corpus(rng, sentences):
    table = rng.standard_normal((30, 5)).astype(np.float32)
    table /= np.linalg.norm(table, axis=1, keepdims=True)
    words = ["".join(rng.choice(list("abc"), 4)) for _ in range(40)]
    offsets = np.cumsum([0, *rng.integers(1, 21, sentences)])
    return (
        table,
        rng.integers(-1, 30, 40).astype(np.int32),
        rng.uniform(-0.1, 0.2, 40).astype(np.float32),
        rng.uniform(0.5, 2, 40).astype(np.float32),
        letter_groups(words),
        rng.integers(40, size=offsets[-1]).astype(np.int32),
        offsets,
    )


def naive_gain(a, i, b, j, spelling, floor, distance):
    u, v = a[5][a[6][i] : a[6][i + 1]], b[5][b[6][j] : b[6][j + 1]]
    groups = bits(a[4]), bits(b[4])
    weighted = np.zeros((len(u), len(v)))
    for (p, x), (q, y) in ((s, t) for s in enumerate(u) for t in enumerate(v)):
        like = spelling * (dice(groups[0][x], groups[1][y]) - floor) / (1 - floor)
        if a[1][x] >= 0 and b[1][y] >= 0:
            like = max(like, a[0][a[1][x]] @ b[0][b[1][y]] - a[2][x] - b[2][y])
        gain = max(like - distance * abs((p + 0.5) / len(u) - (q + 0.5) / len(v)), 0)
        weighted[p, q] = gain * (a[3][x] / a[3][u].sum() + b[3][y] / b[3][v].sum())
    return weighted[linear_sum_assignment(weighted, maximize=True)].sum()


@pytest.mark.parametrize("seed", range(3))
def test_word_matching_is_optimal(instruction_set, seed):
    rng = np.random.default_rng(seed)
    a, b = random_corpus(rng, 9), random_corpus(rng, 9)
    candidates = rng.integers(-1, 9, (9, 5)).astype(np.int32)
    names = "table", "rows", "hubness", "weights", "spellings", "words", "offsets"
    sides = (dict(zip(names, side, strict=True)) for side in (a, b))
    likeness = {"spelling": 0.6, "spelling_floor": 0.25, "distance": 0.2}
    gains = _native.core.match_words(*sides, np.arange(9), candidates, likeness, 2)
    expected = [
        [naive_gain(a, i, b, j, 0.6, 0.25, 0.2) if j >= 0 else 0 for j in row]
        for i, row in enumerate(candidates)
    ]
    np.testing.assert_allclose(gains.sum(axis=2), expected, atol=1e-5)
