"""The distances of sentence pairs, their combination and their explanation."""

from isorips.text._scoring.combination import Combination
from isorips.text._scoring.explanation import Explanation, explain
from isorips.text._scoring.interpolation import Floats
from isorips.text._scoring.methods import CONTROLS, DEFAULT_METHODS, is_method, method_names
from isorips.text._scoring.pairs import (
    BATCH,
    MAX_WORDS,
    Coverage,
    Scores,
    SentenceTooLong,
    score_pairs,
)
