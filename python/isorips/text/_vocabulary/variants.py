"""Ways of writing one word that Unicode's normal forms and case folding keep apart.

`unmarked` and `standard` take a folded word, and leave ASCII as it is.
"""

import re

_MARKS = (
    "\u0610-\u061a\u0640\u064b-\u0652\u0656-\u065f\u0670\u06d6-\u06ed"  # Arabic vowels, tatweel
    "\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7"  # Hebrew points and accents
    "\u0730-\u074a\u0951\u0952"  # Syriac vowels, Vedic accents
)
_OPTIONAL = re.compile(f"[{_MARKS}]|(?<=[\u0400-\u04ff])[\u0300\u0301]")  # or Cyrillic stress
# Each letter, and what is typed in its place.
_TYPED = {
    "ș": "ş",
    "ț": "ţ",
    "đ": "ð",
    "е": "ёѐ",
    "и": "ѝ",
    "'": "\u02bc\u02bb\u05f3",  # the apostrophes of Ukrainian and Uzbek, and Hebrew's geresh
    "\u0627": "\u0622\u0623\u0625\u0671",  # alef, with and without hamza
    "\u064a": "\u0649\u06cc",  # yeh, in Arabic and Persian
    "\u0643": "\u06a9",  # kaf, likewise
    "\u0647": "\u0629\u06c0\u06c1",  # heh, and teh marbuta
    "\u0902": "\u0901",  # anusvara for candrabindu
    "": "\u093c\u0a3c",  # the nukta, which Hindi and Punjabi often go without
    **dict(
        zip("αεηιουω", ["ά", "έ", "ή", "ίϊΐ", "ό", "ύϋΰ", "ώ"], strict=True)
    ),  # no accents in capitals
    **{chr(0x660 + digit): chr(0x6F0 + digit) for digit in range(10)},  # Arabic and Persian digits
}
_USUAL = {variant: letter for letter, variants in _TYPED.items() for variant in variants}
_LETTERS = "".join(_USUAL)
_VARIANT = re.compile(f"[{_LETTERS}]")

# Quick tests that spare most words the work. The first finds all that `standard` would change, in
# either case. The second finds the letters and scripts that have variants at all.
is_variant = re.compile(f"[{_LETTERS}{_LETTERS.upper()}{_MARKS}\u0300\u0301]").search
may_vary = re.compile("[ıșşțţđð\u02bb\u02bc\u0370-\u074f\u0900-\u0a7f]").search


def unmarked(word: str) -> str:
    """Without the marks that most text leaves out."""
    return _OPTIONAL.sub("", word)


def standard(word: str) -> str:
    """Unmarked, and with one form of each letter that has several."""
    if word.isascii() or not may_vary(word):
        return word
    return _VARIANT.sub(lambda found: _USUAL[found[0]], unmarked(word))
