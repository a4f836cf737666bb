import re
from unicodedata import normalize

import numpy as np
import pytest

from isorips.text import Embeddings
from isorips.text._vocabulary._tokens import TokenLoop
from isorips.text._vocabulary.vocabulary import fold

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
        ("a b quot amp lt 91", "&quot;a&quot; &amp; &lt;b&gt; &#91; &#x5D;", "a b"),
        ("a quot amp 39", "&amp;quot; a & quot ; &amp; quot ; & # 39 ; &nbsp;", "a"),
        ("don't café 's apos", "don&apos;t caf&eacute; &#39;", "don't café"),
        ("r d copy salt notit", "R&D ?&copy=2 & salt ; &notit;", "r d copy salt notit"),
        ("жук 𐐷 quot", "&quot;жук&quot; &quot;𐐷 &#9999999;", "жук 𐐷"),
        ("&quot; &apos;s 's 't", ["&quot;", "&apos;s", "&apos;t"], "&apos;s 't"),
        ("c++ a b , a-b", ["C++", ",", "b-a", "a-b", ""], "c++ a-b"),
    ],
)
def test_look_up(vocabulary, sentence, expected):
    assert known(vocabulary, sentence) == expected


@pytest.mark.parametrize(
    ("vocabulary", "sentence", "expected"),
    [
        ("ışık ırmak kıyısı", "Işık IRMAK KIYISI", "ışık ırmak kıyısı"),
        ("sinir sınır ilk", "SINIR SİNİR Sinir ILK", "sınır sinir sinir ilk"),
        ("Işık ılık", "ışık IŞIK", "Işık Işık"),
        (" ".join(["ın in ıs", *map(str, range(60))]), "In IS", "in ıs"),
        ("kir şık", "kır şik", ""),
        ("οδός είναι", "ΟΔΟΣ ΕΙΝΑΙ", "οδός είναι"),
        ("ذهب الطالب اليوم", "ذَهَبَ الطَّالِبُ اليـــوم", "ذهب الطالب اليوم"),
        ("علي على ان أن", "عَلَى أَنَّ", "على أن"),
        ("علم عَلَم", "عَلَم عِلْم", "عَلَم علم"),
        ("שלום בית", "שָׁלוֹם בַּיִת", "שלום בית"),
        ("замок мои", "за\u0301мок мой", "замок"),
        ("știința țară", "ŞTIINŢA ţară", "știința țară"),
        ("ştiinţa ţară", "Știința țară", "ştiinţa ţară"),
        ("şi și", "şi și", "şi și"),
        ("ещё елка", "еще ёлка", "ещё елка"),
        ("کتاب ایران إلى", "كتاب ايران الى", "کتاب ایران إلى"),
        ("м'ясо जरूर", "м\u02bcясо ज़रूर", "м'ясо जरूर"),
        ("schon ano tara", "schön año țară", ""),
    ],
)
def test_variants_of_a_word(vocabulary, sentence, expected, tmp_path):
    words = vocabulary.split()
    Embeddings(words, np.ones((len(words), 1)), normalize=False).save(tmp_path / "v.isovec")
    mapped = Embeddings.load(tmp_path / "v.isovec", normalize=False)
    assert known(vocabulary, sentence) == " ".join(mapped.known_words(sentence)) == expected


def test_folding_a_letter_does_not_depend_on_its_neighbours():
    letters = [chr(code) for code in (*range(0x20, 0x500), 0x4E00, 0x9FFF) if chr(code).isalpha()]
    assert [fold(f"é{c}") + "ω" for c in letters] == [fold(f"é{c}ω") for c in letters]


def test_stop_words_in_any_variant():
    assert known("şi mı её في a", "şi MI её فِي a", ["și", "mı", "ее", "في"]) == "a"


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
