from pathlib import Path

import numpy as np
import pytest
import stopwordsiso

from isorips.text import Embeddings, score_pairs
from isorips.text._vocabulary.languages import CODES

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


def test_a_file_of_that_name_wins_but_a_folder_does_not(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("de").write_text("cat\n")
    Path("German").mkdir()
    assert TABLE.known_words(SENTENCE, "de") == ["the", "der", "Katze"]
    assert TABLE.known_words(SENTENCE, "German") == ["the", "cat", "Katze"]
    with pytest.raises(FileNotFoundError):
        TABLE.known_words(SENTENCE, Path("en"))
    with pytest.raises(ValueError, match=r"'stop\.txt' is neither a file nor one of af, ar"):
        TABLE.known_words(SENTENCE, "stop.txt")
