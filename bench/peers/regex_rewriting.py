"""Rewriting as one would write it in plain Python: a regular expression and a dictionary."""

import re

WORD = re.compile(r"\w+")


def rewrite_file(identifiers, language, corpus, output):
    """Single words only, so it does less than isorips, which also matches phrases."""
    known, words, prefix = identifiers.get, WORD.findall, f"{language}:"
    with open(corpus, encoding="utf-8") as lines, open(output, "w", encoding="utf-8") as file:
        for line in lines:
            file.write(" ".join([known(w) or prefix + w for w in words(line.casefold())]) + "\n")
