"""A damaged file gives a sound result, or an error that names it."""

import gzip
import io
import json
import struct
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest
from click.testing import CliRunner
from numpy.testing import assert_array_equal

from fuzz.fuzzing import mutated_array_file, mutated_bytes, mutated_json
from isorips import _native, read_points
from isorips.cli import main
from isorips.concepts import Concepts, read_word_similarity
from isorips.distributed._clouds import CloudTable
from isorips.distributed._folder import stored_plan
from isorips.text import Combination, Embeddings, read_dictionary, score_pairs
from isorips.text._jobs.pair_files import PairFile, read_sentences
from isorips.text._vocabulary.stopwords import read_stopwords

WORDS = ["the", "Cat", "été", "new york", "中国", "sat", "7", '"']
VECTORS = np.random.default_rng(0).normal(size=(8, 3)).round(3)
SENTENCE = "the cat sat été 中国人 unknown-words"
POINTS = np.random.default_rng(1).random((5, 3)).round(2)
MATRIX = np.linalg.norm(POINTS[:, None] - POINTS, axis=2).round(2)


def table(rows, separator=" ", end="\n"):
    return "".join(separator.join(map(str, row)) + end for row in rows).encode()


def npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


def fasttext_model():
    settings = struct.pack("<14id", 793712314, 12, 3, 5, 5, 1, 5, 1, 2, 2, 8, 2, 4, 100, 1e-4)
    entries = b"".join(word.encode() + struct.pack("<xqx", 5) for word in WORDS)
    rows = VECTORS.astype("<f4").tobytes()
    matrices = struct.pack("<x2q", 16, 3) + 2 * rows + struct.pack("<x2q", 8, 3) + rows
    return settings + struct.pack("<3i2q", 8, 8, 0, 40, -1) + entries + matrices


def use_vectors(path):
    vectors = Embeddings.load(path, n_jobs=1)
    assert len(vectors.words) == len(vectors.vectors) > 0
    assert np.isfinite(vectors.vectors).all()
    vectors.known_words(SENTENCE)
    return vectors


def test_vectors_as_text(fuzz_file):
    rows = [[word, *row] for word, row in zip(WORDS[:6], VECTORS.tolist(), strict=False)]
    named = [["word", "d1", "d2", "d3"], *rows]
    samples = [
        b"6 3\n" + table(rows),
        table(rows),
        table(named, ",", "\r\n"),
        b"Vectors\n" + table(named, ";").replace(b".", b","),
        table([["", 0, 1, 2, "word"], *([i, *r[1:], r[0]] for i, r in enumerate(rows))], "\t"),
        table(([f'"{i}"', f'"{r[0]}"', *r[1:]] for i, r in enumerate(rows, 1)), ","),
    ]
    fuzz_file(samples, use_vectors, 200)


@pytest.mark.parametrize("name", ["v.bin", "v.bin.gz", "v.vec.gz", "v.npz", "fasttext.bin"])
def test_vectors_as_bytes(fuzz_file, tmp_path, name):
    Embeddings(WORDS, VECTORS).save(tmp_path / name)
    sample = fasttext_model() if name == "fasttext.bin" else (tmp_path / name).read_bytes()
    fuzz_file([sample], use_vectors, 100)


def test_arrays_in_a_sound_archive(fuzz_file):
    def mutate(rng, members):
        broken = rng.choice(list(members))
        with ZipFile(file := io.BytesIO(), "w") as archive:
            for name, data in members.items():
                archive.writestr(name, mutated_bytes(rng, data) if name == broken else data)
        return file.getvalue()

    members = {"words.npy": npy(WORDS), "vectors.npy": npy(VECTORS)}
    fuzz_file([members], use_vectors, 100, mutate=mutate)


def test_the_mapped_form(fuzz_file, tmp_path):
    (tmp_path / "model").write_bytes(fasttext_model())
    Embeddings.load(tmp_path / "model")._mapped(np.eye(3)).save(tmp_path / "v.isovec")

    def use(path):
        vectors = Embeddings.load(path)
        try:
            assert len(vectors.words) == len(vectors.vectors)
            score_pairs([SENTENCE], [SENTENCE], vectors, vectors, "isdm", n_jobs=1)
        except ValueError as error:  # damage that only the use of a row can show
            if "damaged" not in str(error) and "coordinate" not in str(error):
                raise

    fuzz_file([tmp_path / "v.isovec"], use, 150, mutate=mutated_array_file)


def test_dictionaries(fuzz_file):
    pairs = [["cat", "Katze"], ["the", "die"], ["summer", "été"], ["to", "zu"]]
    counted = [["id", "English", "German"], *([i, *pair] for i, pair in enumerate(pairs))]
    samples = [table(pairs), b"Words\n" + table(counted, ";"), table(counted[1:], "\t")]

    def read(path):
        assert all(a and b and a == a.strip() for a, b in read_dictionary(path))

    fuzz_file([*samples, b'source,target\n"a, b","c ""d"""\ne,f\n'], read, 300)


def test_stop_words(fuzz_file):
    fuzz_file([b"# list\nthe | article\na, an\n"], read_stopwords, 30)


PAIRS = [["source", "target", "gold"], ["a b", '"c\nd"', 0.5], ['e "f"', "'=g", -1], ["h", "i", ""]]


@pytest.mark.parametrize("name", ["pairs", "pairs.gz", "pairs.parquet"])
def test_tables_of_pairs(fuzz_file, name):
    samples = [table(PAIRS, "\t"), table(PAIRS, ",", "\r\n"), b"Title\n" + table(PAIRS, ";")]
    if name.endswith(".gz"):
        samples = [gzip.compress(samples[0], mtime=0)]
    if name.endswith(".parquet"):
        frame = pytest.importorskip("pandas").DataFrame(PAIRS[1:3], columns=PAIRS[0])
        pytest.importorskip("pyarrow")
        samples = [frame.to_parquet()]

    def read(path):
        for batch in PairFile([path], gold="gold"):
            assert len(batch.sources) == len(batch.targets) == len(batch.gold) == len(batch.lines)
            assert not np.isinf(batch.gold).any()
        if name == "pairs":
            read_sentences(path, "2")

    fuzz_file(samples, read, 300 if name == "pairs" else 100, name)


def test_tables_of_clouds(fuzz_file):
    rows = [["cloud", "x", "y", "z"], *(["ab"[i // 3], *row] for i, row in enumerate(POINTS))]

    def read(path):
        reader = CloudTable("cloud", None, True, "utf-8")
        for clouds in reader.clouds(*reader.open(str(path)), None):
            assert np.isfinite(clouds.values).all()
            assert clouds.offsets[-1] == len(clouds.values)

    fuzz_file([table(rows, ","), table(rows, ";").replace(b".", b",")], read, 200)


LABELLED = [["", *"abcde"], *([name, *row] for name, row in zip("abcde", MATRIX, strict=True))]
BARCODE_INPUTS = {
    "": [
        table(POINTS),
        table(MATRIX, ","),
        table(LABELLED, ";").replace(b".", b","),
        table([["", 0, 1, 2], *([i, *row] for i, row in enumerate(POINTS))], ","),
        b"# Run 5\n" + table([["id", "x", "y"], *POINTS, ["Total", 1, 2]], "\t"),
        npy(POINTS),
        gzip.compress(table(POINTS), mtime=0),
        struct.pack("<3q", 8067171840, 7, 5) + MATRIX.astype("<f8").tobytes(),
    ],
    "--format=lower-distance": [table((row[:i] for i, row in enumerate(MATRIX)), ",")],
    "--format=distance": [table(row[i:] for i, row in enumerate(MATRIX)), npy(MATRIX[0, :3])],
    "--format=sparse": [table([[0, 1, 0.5], [1, 2, 0.5], [2, 3, 1], [0, 3, 2], [2, 2, 0.1]])],
    "--format=binary": [MATRIX[np.tril_indices(5, -1)].astype("<f4").tobytes()],
    "--columns=x,3 --header": [table([["x", "y", "z"], *POINTS], ",")],
}


@pytest.mark.parametrize("options", BARCODE_INPUTS)
def test_inputs_of_barcode(fuzz_file, options):
    def read(path):
        arguments = ["barcode", str(path), "--output-format=json", *options.split()]
        result = CliRunner().invoke(main, arguments, catch_exceptions=False)
        if result.exit_code:
            raise ValueError(result.output)
        bars = json.loads(result.output.splitlines()[-1])["diagrams"]
        assert all(death is None or birth < death for own in bars for birth, death in own)

    fuzz_file(BARCODE_INPUTS[options], read, 40 if options else 250)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_fast_path_for_numbers_reads_as_the_slow_one(fuzz_file, monkeypatch):
    def values(path):
        return read_points(path, format="point-cloud", header=False).data

    def compare(path):
        fast = values(path)
        with monkeypatch.context() as patch:
            patch.setattr(_native.core, "parse_table", lambda *_: None)
            assert_array_equal(values(path), fast)

    fuzz_file([table(POINTS), table(MATRIX, ","), table(LABELLED[1:], "\t")], compare, 150)


def as_json(rng, value):
    if rng.random() < 0.3:
        return mutated_bytes(rng, json.dumps(value).encode())
    return "[" * 100_000 if rng.random() < 0.02 else json.dumps(mutated_json(rng, value))


def test_combinations(fuzz_file, tmp_path):
    Combination(*[{"isdm": 1.0, "opd0": 2.0}] * 3).save(tmp_path / "saved")

    def use(path):
        combination = Combination.load(path)
        at_means = combination({name: [mean] for name, mean in combination.means.items()})
        assert at_means.tolist() == [0]

    fuzz_file([json.loads((tmp_path / "saved").read_text())], use, 200, mutate=as_json)


@pytest.mark.parametrize("name", ["concepts.json", "concepts.json.gz"])
def test_concepts(fuzz_file, tmp_path, name):
    pairs = [("cat", "Katze"), ("new york", "New York"), ("C++", "中国")]
    Concepts.from_lexicons({("en", "de"): pairs}).save(tmp_path / name)
    data = (tmp_path / name).read_bytes()

    def use(path):
        concepts = Concepts.load(path)
        for language in concepts.languages:
            assert concepts.rewrite(SENTENCE, language)
        concepts.save(tmp_path / "again")
        assert list(Concepts.load(tmp_path / "again")) == list(concepts)

    if name.endswith(".gz"):
        fuzz_file([data], use, 30, name)
    else:
        fuzz_file([json.loads(data)], use, 150, name, as_json)


def test_scored_word_pairs(fuzz_file):
    rows = [["cat", "dog", 7.5], ["new", "old", 1], ["a", "b", -0.25]]
    named = [["id", "word1", "word2", "score"], *([i, *row] for i, row in enumerate(rows))]

    def read(path):
        assert all(a and b and np.isfinite(score) for a, b, score in read_word_similarity(path))

    fuzz_file([table(rows), b"# Title\n" + table(named, ","), table(named, "\t")], read, 200)


def test_manifests(fuzz_file, tmp_path):
    job = {"inputs": [["a.tsv", 10, 20], ["b.tsv", 30, 40]], "format": "tsv"}
    parts = [[0, 0, 5, 0, 0], [0, 5, None, 7, 2], [1, 0, None, 0, 0]]
    manifest = {"format": "isorips run", "version": 1, "token": "ab", "job": job, "parts": parts}
    (tmp_path / "_isorips").mkdir()

    def read(path):
        try:
            plan = stored_plan(tmp_path, job)
        except ValueError as error:
            raise ValueError(f"{path}: {error}") if str(tmp_path) in str(error) else error from None
        # Each row of each input must lie in one part.
        for source in 0, 1:
            own = [part for part in plan["parts"] if part.source == source]
            assert [part.first for part in own] + [None] == [0] + [part.stop for part in own]
        assert all(type(n) is int and n >= 0 for p in plan["parts"] for n in (*p[:2], *p[3:]))

    fuzz_file([manifest], read, 200, Path("_isorips", "manifest.json"), as_json)
