import gzip
import random
from unicodedata import normalize

import pytest

from isorips.concepts import Concepts
from isorips.text._vocabulary._tokens import TokenLoop
from isorips.text._vocabulary.vocabulary import fold


def concepts_of(entries):
    return Concepts.from_lexicons({("en", "xx"): [(w, f"x{i}") for i, w in enumerate(entries)]})


def shown(concepts, text, **options):
    names = {concept.id: f"[{concept.words('en')[0]}]" for concept in concepts}
    return " ".join(names.get(token, token) for token in concepts.rewrite(text, "en", **options))


def test_the_papers_fox_and_dog():
    english = ["brown", "fox", "jumps", "over", "the", "dog"]
    german = ["brauner", "fuchs", "springt", "über", "den", "hund"]
    spanish = ["marrón", "zorro", "salta", "sobre", "el", "perro"]
    concepts = Concepts.from_lexicons(
        {
            ("en", "de"): zip(english, german, strict=True),
            ("en", "es"): zip(english, spanish, strict=True),
        }
    )
    a, b, c, d, e, f = (concepts.lookup(word, "en").id for word in english)
    assert concepts.sizes() == {3: 6}
    for language, text, expected in [
        ("en", "Brown fox jumps over the lazy dog.", [a, b, c, d, e, "lazy", f]),
        ("de", "Brauner Fuchs springt über den faulen Hund.", [a, b, c, d, e, "faulen", f]),
        ("es", "¡Zorro marrón salta sobre el perro perezoso!", [b, a, c, d, e, f, "perezoso"]),
    ]:
        assert concepts.rewrite(text, language) == expected


def test_false_friends_stay_apart(tmp_path):
    pairs = [("gift", "Geschenk"), ("poison", "Gift"), ("die", "sterben")]
    concepts = Concepts.from_lexicons({("en", "de"): pairs})
    assert concepts.rewrite("Gift", "de") == concepts.rewrite("poison", "en")
    (tmp_path / "in").write_text("gift die bald")
    for language in ("en", "de"):
        concepts.rewrite_file(tmp_path / "in", language, tmp_path / language)
    english, german = ((tmp_path / language).read_text().split() for language in ("en", "de"))
    assert len({*english, *german}) == 6
    assert german[1:] == ["de:die", "de:bald"]


@pytest.mark.parametrize(
    ("entries", "text", "expected"),
    [
        ("new|New York|new york city", "NEW  york, new York City", "[new york] [new york city]"),
        ("new|new york city", "new york state new york", "[new] york state [new] york"),
        ("ice cream", "ice. Cream ice-cream ice\u00a0cream", "ice cream [ice cream] [ice cream]"),
        ("St. Louis|e-mail", "St. Louis; E\u2011Mail", "[st. louis] [e-mail]"),
        ("dog|don|homme", "dog’s don't L'homme", "[dog] s don't l [homme]"),
        ("3|well", "3.5 1,000 3, well-known", "3.5 1,000 [3] [well] known"),
        ("Straße|οδός|istanbul", "STRASSE ΟΔΌΣ İstanbul", "[straße] [οδός] [istanbul]"),
        ("café|한국|fine", normalize("NFD", "Café 한국 ﬁne"), "[café] [한국] [fine]"),
        ("Haustür|हिन्दी", "\ufeffHaus\u00adtür हिन्दी भाषा।", "[haustür] [हिन्दी] भाषा"),
        (
            "北京|北京大学|研究生",
            "我在北京大学，北京 研究 生命",
            "我在 [北京大学] [北京] 研究 生命",
        ),
        ("𐐨𐐩", "𐐀𐐁 😀 \ud800 \0 a", "[𐐨𐐩] a"),
        ("a", " ... ", ""),
        ("café", "&quot;Caf&eacute;&quot; &#91; R&D", "[café] r d"),
    ],
)
def test_words_and_phrases(entries, text, expected):
    assert shown(concepts_of(entries.split("|")), text) == expected


@pytest.mark.parametrize("seed", range(10))
def test_longest_matches_agree_with_a_plain_search(seed):
    rng = random.Random(seed)
    words = ["a", "ab", "ü", "жук", "eightlet", "ninelette", "x" * 70]
    entries = {" ".join(rng.choices(words, k=rng.randint(1, 4))) for _ in range(30)}
    clauses = [rng.choices(words, k=rng.randrange(12)) for _ in range(100)]
    expected = []
    for clause in clauses:
        while clause:
            n = max((n for n in range(1, 5) if " ".join(clause[:n]) in entries), default=0)
            expected.append(f"[{' '.join(clause[:n])}]" if n else f"en:{clause[0]}")
            clause = clause[n or 1 :]
    text = ", ".join(map(" ".join, clauses)).upper()
    assert shown(concepts_of(sorted(entries)), text, tag=True) == " ".join(expected)


def test_any_text_keeps_the_letters_of_the_sentence_paths_tokens():
    rng, concepts, seen = random.Random(0), concepts_of(["zzzzzz"]), []
    loop = TokenLoop(lambda token, _: (seen.append(token) or len(seen) - 1,))
    alphabet = "aB1 -'.,_ßİǅﷺ½⑴\u0301\u00ad\u200d\u2028\u1100\u1161é中ำ𝐀\n"
    for _ in range(2000):
        text = "".join(rng.choices(alphabet, k=rng.randrange(12)))
        tokens = "".join(fold(seen[i]) for i in loop.encode([text])[0])
        ours = "".join(concepts.rewrite(text, "en"))
        letters = [[c for c in normalize("NFD", t) if c.isalnum()] for t in (ours, tokens)]
        assert letters[0] == letters[1], ascii(text)


@pytest.mark.parametrize("tag", [False, True])
def test_no_corpus_word_is_taken_for_an_identifier(tag):
    identifier = concepts_of(["dog"]).lookup("dog", "en").id
    concepts = concepts_of(["dog", identifier])
    wide = "".join(chr(ord(c) + 0xFEE0) if c.isalnum() else c for c in identifier)
    for share in (0, 1):
        text = f"{identifier} {identifier.upper()} {wide}"
        assert identifier not in concepts.rewrite(text, "en", tag=tag, share=share)
    assert concepts.rewrite("de:gift", "en", tag=tag)[-1] == "en:" * tag + "gift"


def test_a_share_is_replaced_and_the_rest_keeps_its_phrases():
    concepts = concepts_of(["hot dog"])
    tokens = concepts.rewrite("hot dog " * 4000, "en", tag=True, share=0.25)
    assert len(tokens) == 4000
    assert 2880 < tokens.count("en:hot_dog") < 3120
    assert tokens != concepts.rewrite("hot dog " * 4000, "en", tag=True, share=0.25, seed=1)
    with pytest.raises(ValueError, match="share"):
        concepts.rewrite("dog", "en", share=1.5)


def test_files_are_rewritten_line_for_line_on_any_number_of_threads(tmp_path):
    rng, concepts = random.Random(0), concepts_of(["a", "b c"])
    lines = [" ".join(rng.choices("abcdé", k=rng.randrange(30))) for _ in range(3000)]
    lines += ["." * 1000] * 2000 + lines[:50]
    (tmp_path / "in.gz").write_bytes(gzip.compress("\r\n".join(lines).encode("utf-8-sig")))
    done = []
    count = concepts.rewrite_file(
        tmp_path / "in.gz",
        "en",
        tmp_path / "out.gz",
        n_jobs=2,
        progress=lambda n, _: done.append(n),
    )
    assert count == done[-1] == len(lines)
    assert len(done) > 5
    expected = "".join(" ".join(concepts.rewrite(line, "en", tag=True)) + "\n" for line in lines)
    assert gzip.decompress((tmp_path / "out.gz").read_bytes()).decode() == expected
    for jobs in (1, 3):
        concepts.rewrite_file(
            tmp_path / "in.gz", "en", tmp_path / str(jobs), share=0.5, n_jobs=jobs
        )
    assert (tmp_path / "1").read_bytes() == (tmp_path / "3").read_bytes()


def test_a_failed_or_interrupted_run_leaves_the_old_file(tmp_path):
    concepts, corpus, output = concepts_of(["a"]), tmp_path / "in", tmp_path / "out"
    corpus.write_bytes(b"a b c\n" * 100_000 + b"\xff")
    output.write_text("old")

    def interrupt(*_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        concepts.rewrite_file(corpus, "en", output, progress=interrupt, n_jobs=1)
    with pytest.raises(ValueError, match="line 100001"):
        concepts.rewrite_file(corpus, "en", output, n_jobs=2)
    with pytest.raises(ValueError, match="overwritten"):
        concepts.rewrite_file(output, "en", output)
    assert sorted(tmp_path.iterdir()) == [corpus, output]
    assert output.read_text() == "old"
