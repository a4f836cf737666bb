"""The file formats of word vectors."""

from .contents import Contents, Request
from .formats import read_vectors
from .libraries import of_fasttext, of_gensim, of_spacy
from .writers import FORMATS, format_for, write_flat
