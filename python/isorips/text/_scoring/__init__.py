"""The distances of sentence pairs, their combination and their explanation."""

from isorips._pickling import pickle_under
from isorips.text._scoring.base import Part
from isorips.text._scoring.combination import Combination
from isorips.text._scoring.explanation import Account, Explanation, explain
from isorips.text._scoring.interpolation import Floats
from isorips.text._scoring.methods import (
    CONTROLS,
    DEFAULT_METHODS,
    ENCODER_METHODS,
    is_method,
    method_names,
)
from isorips.text._scoring.pairs import (
    BATCH,
    MAX_WORDS,
    Coverage,
    Scores,
    SentenceTooLong,
    score_pairs,
)

pickle_under(__name__, Account, Part, SentenceTooLong)
