import numpy as np

from isorips.concepts._refinement import (
    Language,
    attracted,
    centred,
    concept_centres,
    correlated,
    smoothed,
    tied,
)


def test_smoothing_agrees_with_a_loop_over_runs_of_letters():
    rng = np.random.default_rng(0)
    words = list(dict.fromkeys("".join(rng.choice(list("abж"), n)) for n in rng.integers(1, 9, 99)))
    vectors = rng.standard_normal((len(words), 40)).astype(np.float32)
    counts = rng.integers(1, 99, len(words)).astype(float)
    runs = [
        {f"<{w}>"[i : i + n] for n in range(4, 8) for i in range(len(w) + 3 - n)} for w in words
    ]
    expected = vectors.copy()
    for i, own in enumerate(runs):
        for run in own:
            holders = [j for j, other in enumerate(runs) if run in other]
            weight = (0.25 + np.sqrt(5 / counts[i])) / np.sqrt(len(own)) / len(holders)
            expected[i] += weight * sum(vectors[j] for j in holders if j != i)
    np.testing.assert_allclose(smoothed(words, vectors, counts), expected, atol=1e-5)


def sides_of(anchors):
    """Three views of four common directions, each with four of noise, each turned at random."""
    rng = np.random.default_rng(0)
    common, numbers = rng.standard_normal((600, 4)), np.arange(600)
    numbers[anchors:] = -1
    views = [np.hstack([common, rng.standard_normal((600, 4))]) for _ in range(3)]
    turned = [view @ np.linalg.qr(rng.standard_normal((8, 8)))[0] for view in views]
    return [Language(centred(view), np.full(600, 50.0), numbers) for view in turned]


def test_correlation_keeps_what_languages_share():
    first, *others = correlated(sides_of(500))
    for other in others:
        assert np.median((first[500:] * other[500:]).sum(axis=1)) > 0.99
    assert correlated(sides_of(39)) is None


def test_attraction_agrees_with_sorting():
    tables = [side.vectors for side in sides_of(0)]
    others = np.vstack(tables[1:])
    near = np.argsort(-tables[0] @ others.T, axis=1)[:, :10]
    expected = centred(tables[0] + 0.6 * others[near].mean(axis=1))
    np.testing.assert_allclose(attracted(tables, 2)[0], expected, atol=1e-5)


def test_tying_agrees_with_a_loop_over_words():
    def unit(vector):
        return vector / np.linalg.norm(vector)

    def voices(sides, concept):
        members = [(s.vectors * np.sqrt(s.counts)[:, None])[s.concepts == concept] for s in sides]
        return [unit(rows.sum(axis=0)) for rows in members if len(rows)]

    rng = np.random.default_rng(0)
    labels = [(rng.integers(1, 99, 40) * 1.0, rng.integers(-1, 45, 40)) for _ in range(3)]
    before, after = ([Language(centred(rng.random((40, 8))), *x) for x in labels] for _ in "ab")
    expected = after[0].vectors.copy()
    for i, concept in enumerate(after[0].concepts):
        if concept >= 0 and len(voices(after, concept)) > 1:
            then, now = (unit(sum(voices(sides, concept))) for sides in (before, after))
            expected[i] = unit(expected[i] + 3 * unit(3 * then - now))
    centres = concept_centres(before, after, 45)
    np.testing.assert_allclose(tied(after[0], centres), expected, atol=1e-5)
