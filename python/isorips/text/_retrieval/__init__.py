"""A sentence's translation among many candidates."""

from isorips.text._retrieval.search import (
    Mined,
    Retrieved,
    mine,
    reranked,
    retrieve,
    top_distances,
)
