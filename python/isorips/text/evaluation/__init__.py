"""The first paper's experiments, on any vectors and text."""

from isorips._pickling import pickle_under
from isorips.text.evaluation._experiments import CONTROL as CONTROL
from isorips.text.evaluation._experiments import (
    compare_retrieval,
    sample_pairs,
    sentence_retrieval,
    toy_retrieval,
)
from isorips.text.evaluation._experiments import gains_over_length as gains_over_length
from isorips.text.evaluation._quality import QualityReport, QualityRow, evaluate_quality
from isorips.text.evaluation._ranking import Ranking, word_translation
from isorips.text.evaluation._ranking import held_out_pairs as held_out_pairs

__all__ = [
    "QualityReport",
    "Ranking",
    "compare_retrieval",
    "evaluate_quality",
    "sample_pairs",
    "sentence_retrieval",
    "toy_retrieval",
    "word_translation",
]

pickle_under(__name__, QualityRow)
