"""A damaged model or saved filter gives sound scores, or an error that names it."""

import json

import numpy as np
import pytest

from fuzz.fuzzing import fuzz, mutated_array_file, mutated_bytes, mutated_json, mutated_values
from isorips.text import Embeddings, Filter, score_pairs
from isorips.text._numeric import map_arrays, write_arrays
from noisy_corpus import toy_corpus

PIECES = ["[UNK]", "a", "the", "dog", "bark", "##s", "中"]
TABLE = np.random.default_rng(0).normal(size=(len(PIECES), 4)).astype("<f4")
SENTENCE = "a dog barks, the hound 中国 [UNK]"


def safetensors(header, data):
    text = json.dumps(header).encode()
    return len(text).to_bytes(8, "little") + text + data


@pytest.mark.parametrize("part", ["weights", "index", "tokenizer"])
def test_model_folders(tmp_path, part):
    tokenizers = pytest.importorskip("tokenizers")
    pieces = tokenizers.models.WordPiece({p: i for i, p in enumerate(PIECES)}, unk_token="[UNK]")
    tokenizer = tokenizers.Tokenizer(pieces)
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.BertPreTokenizer()
    tokenizer.add_special_tokens(["[UNK]"])
    weights = "shard" if part == "index" else "model.safetensors"

    def case(rng):
        kind, width = rng.choice([("F32", 4), ("F32", 4), ("F16", 8), ("BF16", 8), ("F64", 2)])
        entry = {"dtype": kind, "shape": [len(TABLE), width], "data_offsets": [0, TABLE.nbytes]}
        values = {
            "weights": {"shared.weight": entry},
            "index": {"weight_map": {"shared.weight": weights}},
            "tokenizer": json.loads(tokenizer.to_str()),
        }
        table, way = TABLE, rng.randrange(4)
        if way > 1:
            values[part] = mutated_json(rng, values[part])
        elif way and part == "weights":
            table = mutated_values(rng, table)
        files = {name: json.dumps(value).encode() for name, value in values.items()}
        files["weights"] = safetensors(values["weights"], table.tobytes())
        if not way:
            files[part] = mutated_bytes(rng, files[part])
        names = weights, "model.safetensors.index.json", "tokenizer.json"
        for name, data in zip(names, files.values(), strict=True):
            (tmp_path / name).unlink(missing_ok=True)  # it may still be mapped
            (tmp_path / name).write_bytes(data)
        vectors = Embeddings.load(tmp_path)
        assert len(vectors.words) == len(vectors.vectors) > 0
        assert np.isfinite(vectors.vectors).all()
        score_pairs([SENTENCE], [SENTENCE], vectors, vectors, "isdm", n_jobs=1)

    def refused(error):  # some damage shows only when a piece is used
        named = str(tmp_path) in str(error) or "damaged" in str(error)
        return isinstance(error, ValueError) and named

    fuzz(f"model {part}", 100, case, refused)


@pytest.fixture(scope="module")
def saved_filter(tmp_path_factory):
    *vectors, sources, targets, _ = toy_corpus(30)
    path = tmp_path_factory.mktemp("filter") / "saved"
    Filter.fit(sources, targets, *vectors, shape="isdm", n_jobs=1).save(path)
    return path, vectors, (sources[:4], targets[:4])


def test_saved_filters(fuzz_file, saved_filter):
    saved, vectors, pairs = saved_filter

    def use(path):
        scores = Filter.load(path, *vectors).scores(*pairs, n_jobs=1)
        assert ((scores >= 0) & (scores <= 1)).all()

    fuzz_file([saved], use, 30, mutate=mutated_array_file)


@pytest.mark.parametrize(
    ("name", "value"),
    [("source rarities", -1), ("centres", 5e-324), ("misaligned", 1e308), ("target hubs", 1e30)],
)
def test_a_filter_with_impossible_numbers_is_refused(saved_filter, tmp_path, name, value):
    path, vectors, _ = saved_filter
    stored = map_arrays(path)
    arrays = stored.arrays | {name: np.full_like(stored.arrays[name], value)}
    with (tmp_path / "f").open("wb") as file:
        write_arrays(file, stored.settings, arrays)
    with pytest.raises(ValueError, match="damaged"):
        Filter.load(tmp_path / "f", *vectors)
