"""Input past each limit of docs/limits.md is refused, with little memory and CPU time to spend."""

import gzip
import io
import re
import resource
import struct
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest
from scipy.sparse import coo_array

import isorips
from isorips.concepts import Concepts, read_word_similarity
from isorips.text import Embeddings, read_dictionary, retrieve, score_pairs
from isorips.text._jobs.pair_files import PairFile

ROOM = 200 << 20  # bytes of address space, beyond what the imports took
SECONDS = 30  # of CPU time, for cases that together take about one


def file(data, name="input"):
    Path(name).write_bytes(data)
    return name


def endless(opening=b""):
    """Ten gigabytes without a line feed."""
    return gzip.compress(opening) + gzip.compress(b"a" * 10**7) * 1000


def npy_header(*shape):
    np.lib.format.write_array_header_1_0(
        stream := io.BytesIO(), {"descr": "<f4", "fortran_order": False, "shape": shape}
    )
    return stream.getvalue()


def npz(*shape):
    with ZipFile("input.npz", "w") as archive:
        archive.writestr("words.npy", npy_header(*shape))
    return "input.npz"


def fasttext(width=1, buckets=1, longest=6):
    settings = struct.pack("<14id", 793712314, 12, width, *[1] * 7, buckets, 3, longest, 0, 0)
    matrices = struct.pack("<x2q2fx2q", 2, 1, 1, 1, 0, 1)
    return file(settings + struct.pack("<3i2q2sqx", 1, 1, 0, 1, -1, b"a", 1) + matrices)


def large_model():
    with open("model", "wb") as stream:
        stream.truncate(2**28 + 1)
    return Embeddings.load(file(b"a 1.5 2.5\n"), sentencepiece="model")


def graph(vertices):
    matrix = coo_array(([1.0], ([0], [1])), shape=(vertices, vertices))
    return isorips.persistence(matrix, metric="precomputed")


def load(data):
    return Embeddings.load(file(data), n_jobs=1)


def rewrite(path):
    concepts = Concepts.from_lexicons({("en", "de"): [("a", "b")]})
    return concepts.rewrite_file(path, "en", "out", n_jobs=1)


LINE, TABLE, MEMORY = "longer than 1,048,576", "past the limit of 100,000,000 rows", "memory limit"
VECTORS, LONG = Embeddings("ab", np.eye(2)), ["a " * 500_000]
CLOUD = np.random.default_rng(0).random((20_000, 20))
CASES = {
    "maxdim": (lambda: isorips.persistence([[0]], 10_001), "at most 10000"),
    "coeff": (lambda: isorips.persistence([[0]], coeff=65_537), "below 65536"),
    "drop-in's coeff": (lambda: isorips.ripser(np.eye(3), coeff=257), "and 251"),
    "vertices": (lambda: graph(2**31), "at most 2147483647"),
    "memory for vertices": (lambda: graph(10**8), MEMORY),
    "memory for edges": (lambda: isorips.persistence(CLOUD, 2, n_jobs=1), MEMORY),
    "memory for a metric": (lambda: isorips.persistence(CLOUD, metric="chebyshev"), MEMORY),
    "memory for matrices": (lambda: isorips.distance_matrices([CLOUD], n_jobs=1), MEMORY),
    "gzipped points": (lambda: isorips.read_points(file(endless())), MEMORY),
    "ragged points": (lambda: isorips.read_points(file(b"1 " * 10**5 + b"\na 1" * 10**4)), MEMORY),
    "declared points": (
        lambda: isorips.read_points(file(npy_header(10**9, 10**6))),
        "allocate|.npy",
    ),
    "declared DIPHA": (
        lambda: isorips.read_points(file(struct.pack("<3q", 8067171840, 7, 10**9))),
        "bytes",
    ),
    "line of pairs": (lambda: PairFile([file(endless(), "a.gz")]), LINE),
    "line of a dictionary": (lambda: read_dictionary(file(endless(), "a.gz")), LINE),
    "line of scored words": (lambda: read_word_similarity(file(endless(), "a.gz")), LINE),
    "line of a corpus": (lambda: rewrite(file(endless(), "a.gz")), LINE),
    "line of stop words": (lambda: VECTORS.known_words("a", file(endless(), "a.gz")), LINE),
    "cell": (lambda: list(PairFile([file(b"source,target\nb," + b"a" * 131_073)])), "131072"),
    "scored sentence": (lambda: score_pairs(LONG, LONG, VECTORS, VECTORS), "limit is 1,000"),
    "retrieved sentence": (lambda: retrieve(LONG, LONG, VECTORS, VECTORS), "limit is 1,000"),
    "rows": (lambda: load(b"100000001 2\na 1 2\n"), TABLE),
    "dimensions": (lambda: load(b"1 65537\na \xff\xfe\0\0"), TABLE),
    "numbers": (lambda: Embeddings.load(npz(10**7, 1000)), TABLE),
    "buckets": (lambda: Embeddings.load(fasttext(buckets=2**31 - 1)), TABLE),
    "rows that are missing": (lambda: load(b"99999999 2\na 1 2\n"), "the header says"),
    "line of vectors": (lambda: load(endless(b"a 1.5\n")), "longer than 2,097,151"),
    "n-gram": (lambda: Embeddings.load(fasttext(longest=65)), "at most 64"),
    "SentencePiece model": (large_model, "at most 268,435,456"),
}


@pytest.fixture(scope="module")
def answers(tmp_path_factory):
    folder = tmp_path_factory.mktemp("limits")
    done = subprocess.run([sys.executable, __file__], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return dict(line.split(": ", 1) for line in done.stdout.splitlines())


@pytest.mark.skipif(sys.platform != "linux", reason="the memory cap is Linux's")
@pytest.mark.parametrize("name", CASES)
def test_a_limit(answers, name):
    assert re.search(CASES[name][1], answers.get(name, "nothing was raised"))


if __name__ == "__main__":
    import scipy.spatial.distance  # noqa: F401

    mapped = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (mapped + ROOM, mapped + ROOM))
    resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))
    for name, (case, _) in CASES.items():
        try:
            case()
        except (ValueError, MemoryError) as error:
            print(f"{name}: {error}", flush=True)
