"""Two languages in one space: dictionaries, word translation and `align`."""

from .alignment import METHODS, Alignment, align
from .dictionaries import Dictionary, read_dictionary
from .search import AlignmentError
from .translation import METRICS, check_one_space, nearest_words, oriented, translate
