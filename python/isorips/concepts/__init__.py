"""One space of word vectors for many languages, from dictionaries and plain text."""

from isorips._pickling import pickle_under
from isorips.concepts._comparison import compare as compare
from isorips.concepts._concepts import PAPER_DEPTH as PAPER_DEPTH
from isorips.concepts._concepts import Concept, Concepts
from isorips.concepts._evaluation import Relatedness, read_word_similarity, relatedness
from isorips.concepts._expansion import expand
from isorips.concepts._folders import SpaceFolder as SpaceFolder
from isorips.concepts._training import Recipe, train, train_monolingual

__all__ = [
    "Concept",
    "Concepts",
    "Recipe",
    "Relatedness",
    "expand",
    "read_word_similarity",
    "relatedness",
    "train",
    "train_monolingual",
]

pickle_under(__name__)
