"""The file formats of word vectors."""

from isorips.text._vector_files.contents import Contents, Request
from isorips.text._vector_files.formats import is_mapped, read_vectors
from isorips.text._vector_files.layout import Dialect
from isorips.text._vector_files.libraries import of_fasttext, of_gensim, of_spacy
from isorips.text._vector_files.writers import format_for, write_npz, write_word2vec
