"""Scoring as a job: from a file of pairs to a table of scores and its summary."""

from isorips._pickling import pickle_under

from .pair_files import PairBatch, PairFile, column_batches, read_sentences
from .score_tables import ScoreTable
from .scorer import Scorer
from .summary import Summary

pickle_under(__name__, Summary)
