"""A parallel corpus without its bad pairs: `Filter`, and the job around it."""

from isorips._pickling import pickle_under

from .cleaning import CorpusFiles, Judged, Judging, Tally, judged
from .copying import output_names
from .judge import Judge
from .language import Language
from .model import Filter
from .sampling import Batch
from .storage import Fitted, check_name

pickle_under(__name__, Fitted, Judge, Language)
