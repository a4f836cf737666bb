"""A model's input table as word vectors, on tiny models that are written here."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from isorips.cli import main
from isorips.text import Embeddings, retrieve, score_pairs

tokenizers = pytest.importorskip("tokenizers")
hub = pytest.importorskip("huggingface_hub")

PIECES = ["[UNK]", "[CLS]", "a", "the", "dog", "Hund", "der", "bell", "##e", "##t", "bark", "##s"]
TABLE = np.random.default_rng(0).integers(-99, 99, (len(PIECES), 6)).astype(np.float32) / 8
KEY = "bert.embeddings.word_embeddings.weight"


def write_tensors(path, tensors, kind="F32"):
    header, data = {"__metadata__": {"format": "pt"}}, b""
    for name, array in tensors.items():
        if kind == "BF16":
            stored = array.astype("<f4").view("<u2")[..., 1::2].tobytes()
        else:
            stored = array.astype({"F16": "<f2", "F64": "<f8"}.get(kind, "<f4")).tobytes()
        offsets = [len(data), len(data) + len(stored)]
        header[name] = {"dtype": kind, "shape": array.shape, "data_offsets": offsets}
        data += stored
    text = json.dumps(header).encode()
    text += b" " * (-len(text) % 8)
    Path(path).write_bytes(len(text).to_bytes(8, "little") + text + data)


def write_model(model, splitter, decoder, table):
    tokenizer = tokenizers.Tokenizer(model)
    tokenizer.pre_tokenizer, tokenizer.decoder = splitter, decoder
    tokenizer.add_special_tokens(
        [t for t in ("[UNK]", "[CLS]") if model.token_to_id(t) is not None]
    )
    tokenizer.enable_padding(length=9)
    tokenizer.enable_truncation(1)
    Path("model").mkdir(exist_ok=True)
    tokenizer.save("model/tokenizer.json")
    write_tensors("model/model.safetensors", {"bert.position.weight": -table, KEY: table})


@pytest.fixture(autouse=True)
def model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pieces = tokenizers.models.WordPiece({p: i for i, p in enumerate(PIECES)}, unk_token="[UNK]")
    splitter = tokenizers.pre_tokenizers.BertPreTokenizer()
    write_model(pieces, splitter, tokenizers.decoders.WordPiece(), TABLE)


def vectors_of(embeddings, sentence):
    found = embeddings._read(sentence, None)[1]
    return found.table[found.rows]


@pytest.mark.parametrize("kind", ["F32", "F16", "BF16", "F64"])
def test_a_word_is_the_mean_of_its_pieces_by_the_roots_of_their_lengths(kind):
    write_tensors("model/model.safetensors", {KEY: TABLE}, kind)
    both = Embeddings.load("model", normalize=False)
    assert both.words == ["the", "dog", "Hund", "der", "bell", "bark"]
    assert both.known_words("a dog barks, Hunde; xyz HUND") == ["a", "dog", "barks", "Hunde"]
    expected = [TABLE[2], TABLE[4], (2 * TABLE[10] + TABLE[11]) / 3, (2 * TABLE[5] + TABLE[8]) / 3]
    np.testing.assert_allclose(vectors_of(both, "a dog barks Hunde"), expected, atol=1e-5)


def test_the_table_is_mapped_and_built_words_are_normalised_like_rows():
    whole, cut = Embeddings.load("model"), Embeddings.load("model", limit=2)
    assert not whole._subwords.table.flags.writeable
    assert cut.words == ["the", "dog"]
    units = TABLE / np.linalg.norm(TABLE, axis=1, keepdims=True)
    centred = units[[4, 5]] - units[[3, 4]].mean(axis=0)
    expected = centred / np.linalg.norm(centred, axis=1, keepdims=True)
    np.testing.assert_allclose(vectors_of(cut, "dog Hund"), expected, atol=1e-5)


def test_it_is_saved_and_pickled_whole():
    both = Embeddings.load("model")
    both.save("both.isovec")
    for copy in Embeddings.load("both.isovec"), pickle.loads(pickle.dumps(both)):
        assert np.array_equal(vectors_of(copy, "Hunde bellt"), vectors_of(both, "Hunde bellt"))
        assert copy.known_words("HUND") == []


def test_an_unspaced_script_is_cut_into_the_models_pieces():
    scored = {
        "[UNK]": 0,
        "▁": -1,
        "▁dog": -2,
        "我们": -2,
        "喜欢": -2,
        "我们喜": -9,
        "欢": -9,
        "狗": -2,
    }
    table = TABLE[: len(scored)]
    marks = tokenizers.pre_tokenizers.Metaspace(), tokenizers.decoders.Metaspace()
    write_model(tokenizers.models.Unigram(list(scored.items()), 0), *marks, table)
    both = Embeddings.load("model", normalize=False)
    assert both.known_words("我们喜欢狗猫 dog") == ["我们", "喜欢", "狗", "dog"]
    np.testing.assert_allclose(vectors_of(both, "我们喜欢"), table[3:5], atol=1e-5)
    assert retrieve(["狗"], ["我们喜欢", "我们狗"], both, both, 1).indices.tolist() == [[1]]


def test_a_tokenizer_without_an_unknown_piece_leaves_such_words_out():
    pieces = [("▁dog", -1), *((letter, -2) for letter in "▁dogs")]
    marks = tokenizers.pre_tokenizers.Metaspace(), tokenizers.decoders.Metaspace()
    write_model(tokenizers.models.Unigram(pieces, None), *marks, TABLE)
    assert Embeddings.load("model", normalize=False).known_words("dogs cat 猫") == ["dogs"]


def test_a_byte_level_tokenizer_reads_a_word_as_it_stands_after_a_space():
    vocabulary = {piece: i for i, piece in enumerate(["Ġ", "o", "x", "ox", "Ġox"])}
    pieces = tokenizers.models.BPE(vocabulary, [("o", "x"), ("Ġ", "ox")])
    splitter = tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=False)
    write_model(pieces, splitter, tokenizers.decoders.ByteLevel(), TABLE)
    both = Embeddings.load("model", normalize=False)
    assert (both.words, both.vectors.tolist()) == (["ox"], [TABLE[4].tolist()])


def test_by_name_it_fetches_only_the_shard_with_the_table(monkeypatch):
    Path("model/model.safetensors").rename("model/first.safetensors")
    shards = {"decoder.embed_tokens.weight": "second.safetensors", KEY: "first.safetensors"}
    Path("model/model.safetensors.index.json").write_text(json.dumps({"weight_map": shards}))
    fetched = []

    def download(name, file, revision):
        if name != "maker/tiny":
            raise ConnectionError("no route\nand more")
        if not Path("model", file).exists():
            raise hub.errors.EntryNotFoundError(file)
        fetched.append((file, revision))
        return f"model/{file}"

    monkeypatch.setattr(hub, "hf_hub_download", download)
    assert Embeddings.load("hub:maker/tiny@v1").words == Embeddings.load("model").words
    files = "tokenizer.json", "model.safetensors.index.json", "first.safetensors"
    assert fetched == [(file, "v1") for file in files]
    with pytest.raises(OSError, match=r"maker/other is no folder, .* did not give it: no route$"):
        Embeddings.load("hub:maker/other")


def test_dask_tasks_get_the_clients_vectors_and_never_open_the_model():
    frames, pd = pytest.importorskip("dask.dataframe"), pytest.importorskip("pandas")
    from isorips.distributed import score_frame

    pairs, both = {"source": ["the dog barks"], "target": ["der Hund bellt"]}, "hub:model"
    expected = score_pairs(*pairs.values(), *map(Embeddings.load, (both, both)), "clm")["clm"]
    frame = frames.from_pandas(pd.DataFrame(pairs), npartitions=1)
    lazy = score_frame(frame, both, both, "clm", scratch="scratch")
    Path("model").rename("gone")
    np.testing.assert_allclose(lazy.compute(scheduler="threads")["clm"], expected)


WEIGHTS, TOKENIZER = Path("model/model.safetensors"), Path("model/tokenizer.json")


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (WEIGHTS.unlink, "has no model.safetensors; weights in a pickle"),
        (TOKENIZER.unlink, "has no tokenizer.json"),
        (lambda: TOKENIZER.write_text("{"), "not a tokenizer"),
        (lambda: WEIGHTS.write_bytes(b""), "no safetensors file"),
        (lambda: WEIGHTS.write_bytes(b"\xff" * 99), "no safetensors file"),
        (lambda: WEIGHTS.write_bytes(WEIGHTS.read_bytes()[:-1]), "cut short"),
        (lambda: write_tensors(WEIGHTS, {KEY: TABLE}, "I8"), "holds I8"),
        (lambda: write_tensors(WEIGHTS, {KEY: TABLE[0]}), "damaged"),
        (lambda: write_tensors(WEIGHTS, {KEY: TABLE[:5]}), "more pieces than its 5 vectors"),
        (lambda: write_tensors(WEIGHTS, {KEY: TABLE * np.nan}), "not finite"),
        (lambda: write_tensors(WEIGHTS, {"conv.weight": TABLE}), "no table of input vectors"),
    ],
)
def test_a_damaged_model_is_refused(damage, message):
    damage()
    with pytest.raises(ValueError, match=f"^model: .*{message}"):
        Embeddings.load("model")


def run(command, status=0):
    result = CliRunner().invoke(main, command.split(), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def test_one_option_gives_both_sides_their_vectors():
    Path("a").write_text("the dog barks\na bell\n")
    Path("b").write_text("der Hund bellt\na bell\n")
    both = Embeddings.load("model")
    expected = score_pairs(["the dog barks"], ["der Hund bellt"], both, both, "isdm")["isdm"][0]
    run("score a b --vectors hub:model -m isdm -o scores.tsv")
    header, row = (line.split("\t") for line in Path("scores.tsv").read_text().splitlines()[:2])
    assert float(row[header.index("isdm")]) == pytest.approx(expected, abs=1e-5)
    assert "\ta bell\ta bell\n" in run("retrieve a b --vectors model")
    assert "give --vectors, or" in run("score a b --vectors model --source-vectors model", 2)


@pytest.mark.parametrize("command", ["score a b", "retrieve a b", "translate x", "filter a b -o c"])
def test_the_error_for_missing_vectors_gives_the_option(command):
    for name in "ab":
        Path(name).write_text("dog\n")
    assert "--vectors hub:sentence-transformers/LaBSE" in run(command, 2)
