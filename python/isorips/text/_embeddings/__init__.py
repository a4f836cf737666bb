"""Word vectors: a static table, or a contextual encoder."""

from isorips._pickling import pickle_under

from .encoder import SAMPLE, Encoder
from .static import Embeddings, _reopen
from .transformer import _folder

pickle_under(__name__, _reopen)
