"""Word vectors: a static table, or a contextual encoder."""

from isorips.text._embeddings.encoder import SAMPLE, Encoder
from isorips.text._embeddings.static import Embeddings, _reopen
from isorips.text._embeddings.transformer import _folder
