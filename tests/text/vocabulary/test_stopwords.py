from pathlib import Path

import numpy as np
import pytest
import stopwordsiso

from isorips.text import Embeddings, score_pairs
from isorips.text._vocabulary import CODES, stopword_set

TABLE = Embeddings(["the", "der", "cat", "Katze"], np.eye(4))
SENTENCE = "The cat der Katze"


@pytest.mark.parametrize("name", ["de", "DE", "German", "de-AT", "de_DE"])
def test_a_language_by_code_or_name(name):
    assert TABLE.known_words(SENTENCE, name) == ["the", "cat", "Katze"]


def test_each_side_has_its_language():
    scores = score_pairs(["the cat"], ["der the Katze"], TABLE, TABLE, stopwords=("en", "de"))
    assert (scores.source_coverage.known, scores.target_coverage.known) == (1, 2)


def test_every_list_has_a_name():
    assert set(CODES.values()) >= stopwordsiso.langs()


def test_every_language_of_stopwords_iso_has_words():
    assert all(map(stopword_set, stopwordsiso.langs()))


@pytest.mark.parametrize(
    ("language", "sentence", "content"),
    [
        ("en", "The man isn't at home with John's computer", "man home john computer"),
        ("de", "Der Mann hat eine gute Zeit mit uns", "mann gute zeit"),
        ("es", "El estado no tiene tiempo para su trabajo", "estado tiempo trabajo"),
        ("fr", "L'homme a un nouveau nom pour les personnes", "homme nouveau nom personnes"),
        ("it", "Il governo è nella casa dell'uomo", "governo casa uomo"),
        ("ru", "Этот человек сказал, что жизнь была его", "человек сказал жизнь"),
        ("ro", "Este un timp bun pentru noi", "timp bun"),
        ("zh", "我们的问题是一个", "问题"),
    ],
)
def test_a_language_loses_only_its_function_words(language, sentence, content):
    words = [*content.split(), *stopword_set(language)]
    table = Embeddings(words, np.ones((len(words), 1)), normalize=False)
    assert table.known_words(sentence, language) == content.split()


def test_a_file_never_replaces_a_language(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "de", "German", "de-AT", "mine", "si":
        Path(name).write_text("cat\n")
    for name in "de", "German", "de-AT":
        assert TABLE.known_words(SENTENCE, name) == ["the", "cat", "Katze"]
    for name in "./de", Path("de"), "mine", "si":  # Sinhala has no list
        assert TABLE.known_words(SENTENCE, name) == ["the", "der", "Katze"]
    with pytest.raises(FileNotFoundError):
        TABLE.known_words(SENTENCE, Path("en"))
    with pytest.raises(ValueError, match=r"'stop\.txt' is neither a file nor one of af, ar"):
        TABLE.known_words(SENTENCE, "stop.txt")
