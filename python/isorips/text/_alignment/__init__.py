"""Two languages in one space: dictionaries, word translation and `align`."""

from .alignment import Alignment, align
from .dictionaries import Dictionary, read_dictionary
from .search import AlignmentError
from .translation import check_one_space, oriented, seem_apart, translate
