from types import SimpleNamespace

import numpy as np
import pytest

WORDS, LANGUAGES = 200, ("en", "de", "es")


@pytest.fixture(scope="session")
def world(tmp_path_factory):
    """Three unrelated texts from one random grammar, in which every tenth word is held out."""
    folder, rng = tmp_path_factory.mktemp("world"), np.random.default_rng(0)
    followers = rng.integers(WORDS, size=(WORDS, 4))
    followers[:, 0] = rng.permutation(WORDS)
    words, corpora = {}, {}
    for language in LANGUAGES:
        letters = rng.choice(list("abcdefghijklmnopqrstuvwxyz"), (WORDS, 6))
        words[language] = np.array(["".join(row) for row in letters])
        steps = [rng.integers(WORDS, size=1500)]
        for _ in range(11):
            steps.append(followers[steps[-1], rng.integers(4, size=1500)])
        corpora[language] = folder / f"{language}.txt"
        lines = words[language][np.transpose(steps)]
        corpora[language].write_text("".join(" ".join(line).title() + ".\n" for line in lines))
    lexicons, tests = {}, {}
    for language in LANGUAGES[1:]:
        pairs = list(zip(words["en"].tolist(), words[language].tolist(), strict=True))
        for table, name, chosen in (lexicons, "all", pairs), (tests, "test", pairs[::10]):
            table["en", language] = folder / f"{name}-{language}.txt"
            table["en", language].write_text("".join(f"{a} {b}\n" for a, b in chosen))
    return SimpleNamespace(words=words, corpora=corpora, lexicons=lexicons, tests=tests)
