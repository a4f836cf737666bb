"""A sentence's translation among many candidates."""

from isorips._pickling import pickle_under
from isorips.text._retrieval.corpus import LongSentence
from isorips.text._retrieval.search import (
    Mined,
    Retrieved,
    leading_distances,
    mine,
    reranked,
    retrieve,
)

pickle_under(__name__, LongSentence)
