import gzip

import pytest

from isorips.text import read_dictionary

PAIRS = [("it", "es"), ("dog", "Hund"), ("street", "Straße"), ("null", "Null"), ("7", "sieben")]


def lines(template, pairs=PAIRS):
    return "".join(template.format(*pair, i=i) + "\n" for i, pair in enumerate(pairs))


@pytest.mark.parametrize(
    "text",
    [
        lines("{} {}"),
        lines("  {}   {} "),
        "\ufeff" + lines("{} {}\r\n\r"),
        "# a small dictionary\n" + lines("{} {}"),
        "English German\n" + lines("{} {}"),
        lines("{} {} 0.{i}"),
        "en\tde\n" + lines("{}\t{}"),
        "My words\n\nSource\tTarget\n" + lines("{}\t{}") + "Source\tTarget\nlonely\t\n",
        "My words;;\nENGLISH;Deutsch;\n" + lines("{};{};") + ";;\n",
        "sep=;\nword;translation\n" + lines("{};{}"),
        "target,source\n" + lines("{1},{0}"),
        "id,en,de,note\n" + lines('{i},"{}","{}",a noun'),
        ",source_word,target_word\n" + lines("{i}, {}, {}"),
        ",0,1\n" + lines("{i},{},{}"),
        "Hindi\tChinese\n" + lines("{}\t{}"),
        "en|de\n" + lines("{} | {}"),
        "en_US\tde-DE\n" + lines("{}\t{}"),
    ],
)
def test_files_as_people_save_them(tmp_path, text):
    (tmp_path / "d.txt").write_bytes(text.encode())
    assert read_dictionary(tmp_path / "d.txt") == PAIRS


@pytest.mark.parametrize("template", ["{}\t{}", '"{}","{}"', "{};{}"])
def test_phrases_keep_their_spaces_commas_and_case(tmp_path, template):
    pairs = [("New York", "New York"), ("yes, please", "ja, bitte"), ("ice cream", "Eis")]
    (tmp_path / "d.csv.gz").write_bytes(gzip.compress(lines(template, pairs).encode()))
    assert read_dictionary(tmp_path / "d.csv.gz") == pairs


def test_a_header_says_which_language_is_which(tmp_path):
    (tmp_path / "d.csv").write_text("German,es,en\nHund,perro,dog\n")
    assert read_dictionary(tmp_path / "d.csv", languages=("en", "de")) == [("dog", "Hund")]
    with pytest.raises(ValueError, match="line 1: cannot tell which two"):
        read_dictionary(tmp_path / "d.csv")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("dog Hund\nice cream Eis\ncat Katze\n", "line 2: expected 2 cells, found 3"),
        ("dog,Hund\nyes, please,ja\ncat,Katze\n", "line 2: expected 2 cells, found 3"),
        ("dog\tHund\nice cream\ncat\tKatze\n", "line 2: expected 2 cells, found 1"),
        ("dog\tHund\tperro\n", "line 1: found 3 columns of words"),
        ("\n\n", "no pair"),
        ("dog\ncat\n", "no pair"),
    ],
)
def test_doubtful_files_are_refused(tmp_path, text, message):
    (tmp_path / "d.txt").write_text(text)
    with pytest.raises(ValueError, match=message):
        read_dictionary(tmp_path / "d.txt")


def test_pairs_and_mappings():
    assert read_dictionary(iter(PAIRS)) == PAIRS
    assert read_dictionary({"a": "x", "b": ["y", "z"]}) == [("a", "x"), ("b", "y"), ("b", "z")]
    with pytest.raises(TypeError, match="entry 0"):
        read_dictionary(["ab"])


def test_every_line_of_the_public_dictionaries_is_read(data_dir):
    for path in sorted((data_dir / "text").glob("lexicon-*/*[0Kt].txt")):
        expected = [tuple(line.split()) for line in path.read_text("utf-8").splitlines()]
        assert read_dictionary(path) == expected, path.name
