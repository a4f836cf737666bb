"""Parallel text with known faults, made independently of the filter's own spoiling."""

from random import Random

import numpy as np
from scipy.stats import mannwhitneyu

from toy_languages import languages

FAULTS = "next line", "cut short", "run on", "copy", "third language", "shuffled"


def with_noise(sources, targets, thirds, clean=0.5, seed=0):
    """The targets, of which about a share `clean` are left alone, and what befell each."""
    random, noisy, kinds = Random(seed), [], []
    for i, (source, target) in enumerate(zip(sources, targets, strict=True)):
        words, following = target.split(), targets[(i + 1) % len(targets)]
        cut, shuffled = words[: max(len(words) // 2, 1)], random.sample(words, len(words))
        wrong = following, " ".join(cut), f"{target} {following}", source, thirds[i]
        wrong = dict(zip(FAULTS, [*wrong, " ".join(shuffled)], strict=True))
        kinds.append("clean" if random.random() < clean else random.choice(FAULTS))
        noisy.append(wrong.get(kinds[-1], target))
    return noisy, np.array(kinds)


def auc(good, bad):
    return mannwhitneyu(good, bad).statistic / len(good) / len(bad)


def toy_corpus(count, rotate=False):
    """Two languages' vectors, then sources, noisy targets, and what befell each."""
    a, b = languages(count=600, dimensions=40, shared=60 * rotate, rotate=rotate)
    rng = np.random.default_rng(1)
    zipf = 1 / np.arange(5, 605)
    sentences = [rng.choice(600, rng.integers(8, 20), p=zipf / zipf.sum()) for _ in range(count)]
    sources, targets = ([" ".join(e.words[i] for i in s) + "." for s in sentences] for e in (a, b))
    thirds = [text.translate(str.maketrans("stuvwxyz", "ijklmnop")) for text in targets]
    return a, b, sources, *with_noise(sources, targets, thirds, 0.6)
