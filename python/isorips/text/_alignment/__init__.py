"""Two languages in one space: dictionaries, word translation and `align`."""

from isorips.text._alignment.alignment import Alignment, align
from isorips.text._alignment.dictionaries import Dictionary, read_dictionary
from isorips.text._alignment.search import AlignmentError
from isorips.text._alignment.translation import check_one_space, oriented, seem_apart, translate
