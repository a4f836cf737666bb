"""Word vectors: a static table, or a contextual encoder."""

from isorips._pickling import pickle_under
from isorips.text._embeddings.encoder import SAMPLE, Encoder
from isorips.text._embeddings.static import Embeddings, _reopen
from isorips.text._embeddings.transformer import _folder

pickle_under(__name__, _reopen)
