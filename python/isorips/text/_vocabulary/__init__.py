"""From text to rows of a table: tokens, stop words, phrases and subwords."""

from isorips._pickling import pickle_under
from isorips.text._vocabulary._tokens import Rewriter, TokenLoop, composed, is_unspaced
from isorips.text._vocabulary.languages import CODES
from isorips.text._vocabulary.packed_words import PackedWords
from isorips.text._vocabulary.sentences import (
    Lookup,
    Sentence,
    SentenceReader,
    Sentences,
    WordVectors,
    offsets_of,
)
from isorips.text._vocabulary.stopwords import Stopwords, stopword_pair, stopword_set
from isorips.text._vocabulary.subwords import WORD_START, NewWords, Ngrams, Pieces, Subwords
from isorips.text._vocabulary.vocabulary import UNKNOWN, Resolver, Vocabulary, fold
from isorips.text._vocabulary.words import is_plain, rereadable, split_words

pickle_under(__name__, Ngrams, PackedWords, Pieces, Subwords, Vocabulary)
