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
        "English German\n" + lines("{} {}"),
        lines("{} {} 0.{i}"),
        lines("{}\t{}\t0.{i}"),
        '"source" "target"\n' + lines('"{i}" "{}" "{}"'),
        "source ||| target\n" + lines("{} ||| {}"),
        lines("{} {} 0,{i}"),
        "Source\tTarget\n" + lines("{}\t{}") + "Source\tTarget\n",
        "ENGLISH;Deutsch;\n" + lines("{};{};") + ";;\n",
        "word;translation\n" + lines("{};{}"),
        "target,source\n" + lines("{1},{0}"),
        "id,en,de,note\n" + lines('{i},"{}","{}",a noun'),
        ",source_word,target_word\n" + lines("{i}, {}, {}"),
        ",0,1\n" + lines("{i},{},{}"),
        "Hindi\tChinese\n" + lines("{}\t{}"),
        "English|de\n" + lines("{} | {}"),
        "en_US\tde-DE\n" + lines("{}\t{}"),
    ],
)
def test_files_as_people_save_them(tmp_path, text):
    (tmp_path / "d.txt").write_bytes(text.encode())
    assert read_dictionary(tmp_path / "d.txt") == PAIRS


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("# a small dictionary\n" + lines("{} {}"), "line 1 .'# a small"),
        ("My words;;\nsource;target;\n" + lines("{};{};"), "line 1 .'My words"),
        ("en\tde\n" + lines("{}\t{}"), "line 1 .'en de', as a header"),
        ("source,target\n" + lines("{},{}") + "lonely,\n", "line 7 .'lonely', with an empty side"),
    ],
)
def test_what_is_left_out_is_named(tmp_path, text, note):
    (tmp_path / "d.txt").write_bytes(text.encode())
    with pytest.warns(UserWarning, match=f"left out {note}"):
        assert read_dictionary(tmp_path / "d.txt") == PAIRS


@pytest.mark.parametrize("first", [("to", "zu"), ("the", "el"), ("from", "de"), ('"', '"')])
@pytest.mark.parametrize("template", ["{}\t{}", "{} {}"])
def test_a_first_entry_is_no_header(tmp_path, template, first):
    (tmp_path / "d.txt").write_bytes(lines(template, [first, *PAIRS]).encode())
    assert read_dictionary(tmp_path / "d.txt") == [first, *PAIRS]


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
        ("ice cream Eis\n" + "dog Hund 1\n" * 300, "line 1: found 3 columns"),
        ("\n\n", "no pair"),
        ("dog\ncat\n", "no pair"),
    ],
)
def test_doubtful_files_are_refused(tmp_path, text, message):
    (tmp_path / "d.txt").write_text(text)
    with pytest.raises(ValueError, match=message):
        read_dictionary(tmp_path / "d.txt")


@pytest.mark.parametrize("header", ["word,German", "word,de", "English,translation"])
def test_a_role_beside_a_language_is_a_header(tmp_path, header):
    (tmp_path / "d").write_text(f"{header}\ndog,Hund\n")
    with pytest.warns(UserWarning, match="line 1 .*as a header"):
        assert read_dictionary(tmp_path / "d") == [("dog", "Hund")]


def test_pairs_and_mappings():
    assert read_dictionary(iter(PAIRS)) == PAIRS
    assert read_dictionary({"a": "x", "b": ["y", "z"]}) == [("a", "x"), ("b", "y"), ("b", "z")]
    with pytest.raises(TypeError, match="entry 0"):
        read_dictionary(["ab"])


def test_every_line_of_the_public_dictionaries_is_read(data_dir):
    for path in sorted((data_dir / "text").glob("lexicon-*/*[0Kt].txt")):
        expected = [tuple(line.split()) for line in path.read_text("utf-8").splitlines()]
        assert read_dictionary(path) == expected, path.name
