"""Scoring as a job: from a file of pairs to a table of scores and its summary."""

from isorips._pickling import pickle_under
from isorips.text._jobs.pair_files import PairBatch, PairFile, column_batches, read_sentences
from isorips.text._jobs.score_tables import ScoreTable
from isorips.text._jobs.scorer import Scorer
from isorips.text._jobs.summary import Summary

pickle_under(__name__, Summary)
