"""A sentence's translation among many candidates."""

from isorips.text._retrieval.search import (
    Mined,
    Retrieved,
    leading_distances,
    mine,
    reranked,
    retrieve,
)
