import gzip
import json
import pickle
import random
import uuid

import pytest

from isorips.concepts import Concepts

CHAIN = {("en", "de"): [(f"e{i + j}", f"d{i}") for i in range(20) for j in (0, 1)]}


def groups(concepts):
    return {frozenset(concept.members) for concept in concepts}


def within(root, edges, free, depth):
    reached = {root}
    for _ in range(depth):
        reached |= {b for a, b in edges if a in reached and b in free}
    return reached


@pytest.mark.parametrize("seed", range(20))
def test_each_concept_is_the_free_words_within_reach_of_a_root(seed):
    rng = random.Random(seed)
    lexicons = {
        ("en", other): [(f"w{rng.randrange(25)}", f"w{rng.randrange(25)}") for _ in range(25)]
        for other in ("de", "es")
    }
    edges = [((s, a), (t, b)) for (s, t), pairs in lexicons.items() for a, b in pairs]
    edges += [(b, a) for a, b in edges]
    free, depth = {a for a, _ in edges}, 1 + seed % 4
    for concept in Concepts.from_lexicons(lexicons, depth, seed):
        members = set(concept.members)
        assert members <= free
        assert any(within(root, edges, free, depth) == members for root in members)
        free -= members
    assert not free


def test_a_seed_fixes_the_result_whatever_the_order_of_the_pairs():
    backwards = {("de", "en"): [(b, a) for a, b in reversed(CHAIN["en", "de"])]}
    first = list(Concepts.from_lexicons(CHAIN, seed=3))
    assert first == list(Concepts.from_lexicons(backwards, seed=3))
    assert first != list(Concepts.from_lexicons(CHAIN, seed=4))
    assert max(map(len, first)) == 9


def test_identifiers_are_uuids_of_the_members():
    alone = Concepts.from_lexicons({("en", "de"): [("dog", "Hund")]})
    among = Concepts.from_lexicons({("de", "en"): [("katze", "cat"), ("HUND", "Dog")]}, seed=9)
    assert alone.lookup("dog", "en").id == among.lookup("hund", "de").id
    assert uuid.UUID(alone.lookup("dog", "en").id).version == 5


def test_frequent_words_become_roots_first(tmp_path):
    (tmp_path / "en").write_text("Ice cream, ice cream and ice.")
    pairs = [("ice", "eis"), ("ice cream", "eis"), ("ice cream", "speiseeis")]
    for seed in range(5):
        concepts = Concepts.from_lexicons(
            {("en", "de"): pairs}, 1, seed, corpora={"en": tmp_path / "en"}
        )
        assert concepts.lookup("Eis", "de").words("en") == ["ice cream"]
        assert concepts.sizes() == {1: 1, 3: 1}


def test_several_files_of_several_layouts(tmp_path):
    (tmp_path / "a.txt").write_text("dog hund\n")
    (tmp_path / "b.csv").write_text('\ufeffde,en\r\nKöter,Dog\r\n"New York",New  York\r\n', "utf-8")
    concepts = Concepts.from_lexicons([(("en", "de"), path) for path in tmp_path.iterdir()])
    assert groups(concepts) == {
        frozenset({("en", "dog"), ("de", "hund"), ("de", "köter")}),
        frozenset({("en", "new york"), ("de", "new york")}),
    }


def test_entries_with_symbols_are_not_taken_for_their_letters():
    pairs = [("C", "ce"), ("C++", "cpp"), ("C#", "cis"), ("%", "prozent")]
    concepts = Concepts.from_lexicons({("en", "de"): pairs})
    assert concepts.sizes() == {2: 4}
    assert concepts.lookup("c++", "en").words("de") == ["cpp"]
    assert concepts.rewrite("c", "en") == concepts.rewrite("ce", "de")


def test_held_out_words_stay_out_and_a_leak_is_an_error():
    lexicons = {("en", "de"): [("dog", "hund"), ("hound", "hund"), ("cat", "katze")]}
    test = {("en", "de"): [("Dog", "HUND")]}
    with pytest.raises(ValueError, match=r"hold 1 of the 1 words.*'Dog'"):
        Concepts.from_lexicons(lexicons).check_held_out(test)
    concepts = Concepts.from_lexicons(lexicons, held_out=test)
    concepts.check_held_out(test)
    assert groups(concepts) == {frozenset({("en", "cat"), ("de", "katze")})}
    with pytest.raises(ValueError, match="every pair is held out"):
        Concepts.from_lexicons(test, held_out=test)


@pytest.mark.parametrize("name", ["c.json", "c.json.gz"])
def test_files_and_pickles_keep_everything(tmp_path, name):
    concepts = Concepts.from_lexicons({**CHAIN, ("en", "es"): [("St. Louis", "San Luís")]})
    expected = concepts.rewrite("e3 in St. Louis", "en")
    concepts.save(tmp_path / name)
    for copy in Concepts.load(tmp_path / name), pickle.loads(pickle.dumps(concepts)):
        assert list(copy) == list(concepts)
        assert copy.rewrite("e3 in St. Louis", "en") == expected
    with (gzip.open if name.endswith("gz") else open)(tmp_path / name, "rb") as file:
        assert "san luís".encode() in file.read()


ID, OTHER = str(uuid.UUID(int=1)), str(uuid.UUID(int=2))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "version 2"),
        ({"format": "other"}, "its format"),
        ({"concepts": [{"id": ID}]}, "'words' is missing"),
        ({"concepts": [{"id": "dog", "words": {"en": ["a"]}}]}, "UUID"),
        ({"concepts": [{"id": ID, "words": {"en": "abc"}}]}, "lists of strings"),
        ({"concepts": [{"id": ID, "words": {"../en": ["a"]}}]}, "a language is"),
        ({"concepts": [{"id": ID, "words": {"en": [w]}} for w in "ab"]}, "one identifier"),
        ({"concepts": [{"id": i, "words": {"en": ["a"]}} for i in (ID, OTHER)]}, "two concepts"),
    ],
)
def test_damaged_files(tmp_path, change, message):
    path = tmp_path / "c.json"
    path.write_text(json.dumps({"format": "isorips.concepts", "version": 1} | change))
    with pytest.raises(ValueError, match=rf"c\.json.*{message}"):
        Concepts.load(path)


def test_bad_arguments():
    with pytest.raises(ValueError, match="depth"):
        Concepts.from_lexicons(CHAIN, depth=0)
    with pytest.raises(ValueError, match="no dictionary"):
        Concepts.from_lexicons({})
    with pytest.raises(TypeError, match="two languages"):
        Concepts.from_lexicons({"en": [("a", "b")]})
    with pytest.raises(ValueError, match="the concepts have de, en"):
        Concepts.from_lexicons(CHAIN).rewrite("chien", "fr")


def test_spellings_of_one_entry_are_one_word():
    pairs = [("hot\tdog", "a"), ("Hot-Dog", "b"), ("(hot dog)", "c"), ("ＨＯＴ\u3000dog", "d")]
    assert Concepts.from_lexicons({("en", "de"): pairs}, depth=2).sizes() == {5: 1}
    stray = Concepts.from_lexicons({("en", "de"): [("Dog,", "Straße")]})
    assert stray.lookup("dog", "en").members == (("de", "straße"), ("en", "dog"))
