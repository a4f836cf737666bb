"""The distances of sentence pairs, their combination and their explanation."""

from isorips._pickling import pickle_under

from .base import MAX_WORDS, Part
from .combination import Combination
from .explanation import Account, Explanation, explain
from .interpolation import Floats
from .matching import LESSER, LIKENESS, WEIGHT_POWER
from .methods import CONTROLS, DEFAULT_METHODS, ENCODER_METHODS, is_method, method_names
from .pairs import BATCH, Coverage, Scores, SentenceTooLong, score_pairs
from .spelling import letter_groups

pickle_under(__name__, Account, Part, SentenceTooLong)
