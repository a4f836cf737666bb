"""Comparison of sentences across languages by the shape of their word vectors."""

from isorips._pickling import pickle_under, redirect
from isorips.text._alignment import Alignment, AlignmentError, align, read_dictionary, translate
from isorips.text._embeddings import Embeddings, Encoder
from isorips.text._retrieval import Mined, Retrieved, mine, retrieve
from isorips.text._scoring import Combination, Coverage, Explanation, Scores, explain, score_pairs

__all__ = [
    "Alignment",
    "AlignmentError",
    "Combination",
    "Coverage",
    "Embeddings",
    "Encoder",
    "Explanation",
    "Mined",
    "Retrieved",
    "Scores",
    "align",
    "explain",
    "mine",
    "read_dictionary",
    "retrieve",
    "score_pairs",
    "translate",
]

pickle_under(__name__)

# The modules that pickles of version 0.2 name, by the package that now has their classes.
for _package, _modules in {
    "_numeric": ["_statistics"],
    "_vocabulary": ["_packed_words", "_subwords"],
    "_embeddings": ["_encoder"],
    "_scoring": ["_combination", "_explanation"],
    "_jobs": ["_summary"],
    "evaluation": ["_quality", "_ranking"],
}.items():
    for _module in _modules:
        redirect(f"{__name__}.{_module}", f"{__name__}.{_package}")
