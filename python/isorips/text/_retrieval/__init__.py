"""A sentence's translation among many candidates."""

from .search import Mined, Retrieved, mine, reranked, retrieve, top_distances
