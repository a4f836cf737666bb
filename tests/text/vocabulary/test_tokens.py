import re
from unicodedata import normalize

import numpy as np
import pytest

from isorips.text import Embeddings
from isorips.text._vocabulary._tokens import TokenLoop

SRI = "ශ්\u200dරී"


def known(vocabulary, sentence, stopwords=None):
    words = vocabulary.split(" ")
    table = Embeddings(words, np.ones((len(words), 1)), normalize=False)
    return " ".join(table.known_words(sentence, stopwords))


@pytest.mark.parametrize(
    ("vocabulary", "sentence", "expected"),
    [
        ("a b , .", "“a”, (b)... a\u00a0b—a/b\u200ba 😀", "a b a b a b a"),
        ("sie Sie", "Sie sie SIE", "Sie sie sie"),
        ("Straße Maße Masse", "STRASSE Maße Masse", "Straße Maße Masse"),
        ("istanbul οδός", "İstanbul ΟΔΌΣ", "istanbul οδός"),
        ("café cafe", normalize("NFD", "café"), "café"),
        ("cafe\u0301 cafe", "café", "cafe\u0301"),
        ("fine abc", "ﬁne ａｂｃ", "fine abc"),
        ("हिन्दी भाषा ह", "हिन्दी भाषा।", "हिन्दी भाषा"),
        (f"{SRI} ලංකාව රී", f"{SRI} ලංකාව.", f"{SRI} ලංකාව"),
        ("ශ්රී", SRI, "ශ්රී"),
        (SRI, "ශ්රී", SRI),
        ("می\u200cروم می", "می\u200cروم", "می\u200cروم"),
        ("Haustür Haus", "\ufeffHaus\u00adtür Haus\u200e", "Haustür Haus"),
        ("e-mail e mail well known", "E\u2011mail well-known mail-", "e-mail well known mail"),
        ("don't do n't", "don’t", "don't"),
        ("don do n't john 's", "Don't John’s 'john'", "do n't john 's john"),
        ("l' l homme dell arte", "L’homme dell'arte", "l' homme dell arte"),
        ("3.5 1,000 3 5 7 a", "3.5 1,000 3.7 3, 5 a,a 3-5", "3.5 1,000 3 5 a a 3 5"),
        ("u.s end next", "U.S. end.Next _end_", "u.s end next end"),
        ("我 喜欢 北京 北京大学 大学 gpu", "我喜欢北京大学的GPU。", "我 喜欢 北京大学 gpu"),
        ("ก กิน ข้าว น", "กินข้าวกี", "กิน ข้าว"),
        ("𐐷𐐷 a", "𐐏𐐷 \ud800 a\x00a", "𐐷𐐷 a a"),
        ("c++ a b , a-b", ["C++", ",", "b-a", "a-b", ""], "c++ a-b"),
    ],
)
def test_look_up(vocabulary, sentence, expected):
    assert known(vocabulary, sentence) == expected


def test_stop_words_ignore_case_and_reach_into_compounds():
    vocabulary, sentence = "the of art state do n't", "THE state-of-the-art don’t"
    assert known(vocabulary, sentence, ["The", "of ", "don't"]) == "state art"


def test_the_loop_equals_a_regular_expression_and_asks_once():
    rng = np.random.default_rng(0)
    alphabet = list("abéя𐐷12  -'.,!")
    sentences = ["".join(rng.choice(alphabet, size)) for size in rng.integers(0, 60, 3000)]
    asked = []

    def resolve(token, given):
        asked.append(token)
        return [len(asked) - 1, -1]

    ids, offsets, unknown = TokenLoop(resolve).encode(sentences)
    pattern = re.compile(r"\w+(?:(?:[-'.]|(?<=\d),(?=\d))\w+)*")
    found = [[asked[i] for i in part] for part in np.split(ids, offsets[1:-1])]
    assert found == [pattern.findall(sentence) for sentence in sentences]
    assert len(set(asked)) == len(asked) > 4096
    assert unknown == len(ids)


def test_a_full_memo_starts_afresh():
    asked = []
    loop = TokenLoop(lambda token, given: asked.append(len(token)) or [len(token)])
    lengths = [1, *range(1_000_000, 1_000_010), 1]
    assert loop.encode(["a" * n for n in lengths])[0].tolist() == lengths == asked
