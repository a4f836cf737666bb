"""Comparison of sentences across languages by the shape of their word vectors."""

from isorips.text._alignment import Alignment, AlignmentError, align
from isorips.text._combination import Combination
from isorips.text._dictionaries import read_dictionary
from isorips.text._embeddings import Embeddings
from isorips.text._encoder import Encoder
from isorips.text._explanation import Explanation, explain
from isorips.text._retrieval import Mined, Retrieved, mine, retrieve
from isorips.text._scoring import Coverage, Scores, score_pairs
from isorips.text._translation import translate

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
