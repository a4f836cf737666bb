"""Comparison of sentences across languages by the shape of their word vectors."""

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
