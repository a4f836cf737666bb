"""Comparison of sentences across languages by the shape of their word vectors."""

from isorips._pickling import pickle_under, redirect
from isorips.text._alignment import Alignment, AlignmentError, align, read_dictionary, translate
from isorips.text._embeddings import Embeddings, Encoder
from isorips.text._filtering import Filter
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
    "Filter",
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

# Each package, and the modules under which pickles of version 0.2 name its classes.
redirect(__name__, "_numeric", "_statistics")
redirect(__name__, "_vocabulary", "_packed_words", "_subwords")
redirect(__name__, "_embeddings", "_encoder")
redirect(__name__, "_scoring", "_combination", "_explanation")
redirect(__name__, "_jobs", "_summary")
redirect(__name__, "evaluation", "_quality", "_ranking")
