"""A sentence's translation among many candidates."""

from .mining import Mined, mine
from .search import Retrieved, reranked, retrieve, top_distances
