"""Word vectors: a static table, or a contextual encoder."""

from isorips._pickling import pickle_under

from .encoder import SAMPLE, Encoder
from .spaces import require_one_space, seem_apart
from .static import Embeddings, _reopen
from .transformer import _folder

pickle_under(__name__, _reopen)
