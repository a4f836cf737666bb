"""From text to rows of a table: tokens, stop words, phrases and subwords."""

from isorips._pickling import pickle_under

from ._tokens import Rewriter, TokenLoop, composed, is_unspaced
from .escapes import unescaped
from .frequency import (
    Frequencies,
    Order,
    frequency_order,
    is_alphabetical,
    ranked_words,
    seems_ranked,
)
from .languages import CODES
from .model_pieces import ModelPieces
from .packed_words import PackedWords
from .sentences import Lookup, Sentence, SentenceReader, Sentences, WordVectors
from .stopwords import Stopwords, stopword_pair, stopword_set
from .subwords import WORD_START, NewWords, Ngrams, Pieces, Subwords
from .vocabulary import UNKNOWN, Cut, Resolver, Vocabulary, fold, is_listed, loose
from .words import copied_words, is_plain, rereadable, split_words

pickle_under(__name__, ModelPieces, Ngrams, PackedWords, Pieces, Subwords, Vocabulary)
