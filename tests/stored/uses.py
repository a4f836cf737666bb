"""What is asked of a stored object, both when it is written and when it is read again."""

import numpy as np

import isorips
from isorips import concepts, distributed, estimators, text

SENTENCES = [
    "the fox crosses the old road",
    "a child reads in the garden",
    "the house by the river is very old",
    "birds sing",
    "she walks to a small house every day",
    "rain falls on the road",
    "nobody reads old letters",
    "the river floods a garden in spring and autumn",
]
CLOUD = np.array([[0, 0], [1, 0], [1, 1], [0, 1], [3, 3]], float)


def uses(value):
    """Numbers that depend on the object's private state as well."""
    if isinstance(value, text.Alignment):
        return uses(value[0]) + uses(value[1])
    if isinstance(value, text.Embeddings | text.Encoder):
        found = text.score_pairs(["The foxes cross gardens"], SENTENCES[:1], value, value, "isdm")
        return [*found["isdm"], found.source_coverage.known]
    if isinstance(value, text.Combination):
        return value({"opd0": [1.0], "isdm": [2.0]}).tolist()
    if isinstance(value, distributed.ScoreReport):
        return uses(value.combination())
    if isinstance(value, concepts.Concepts):
        return [int(token.replace("-", ""), 16) % 997 for token in value.rewrite("STRASSE", "de")]
    if isinstance(value, isorips.Persistence):
        return np.concatenate(value.loops(0)).tolist()
    if isinstance(value, isorips.PersistenceBatch):
        return value[1].diagrams[0][:-1].ravel().tolist()
    if isinstance(value, isorips.Rips):
        return value.transform(CLOUD)[1].ravel().tolist()
    if isinstance(value, estimators.VietorisRips):
        return value.transform([CLOUD])[0][1].ravel().tolist()
    return []


def run_scores(client):
    options = {"gold": "gold", "weights": {"opd0": 1, "isdm": 2}, "partition_rows": 5}
    vectors = "plain.isovec", "ngrams.isovec"
    return distributed.score_files("pairs.tsv", "scores", *vectors, client=client, **options)


def run_bars(client):
    return distributed.persistence_files("clouds.csv", "bars", by="cloud", client=client)
