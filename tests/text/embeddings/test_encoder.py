import json
import pickle
import shutil
import string

import numpy as np
import pytest
from click.testing import CliRunner
from numpy.testing import assert_allclose

from isorips.cli import main
from isorips.text import Coverage, Encoder, explain, retrieve, score_pairs
from isorips.text._embeddings.transformer import Transformer, _windows, transformer
from isorips.text._scoring.methods import METHODS

torch = pytest.importorskip("torch", reason="needs the extra isorips[test-all]")
transformers = pytest.importorskip("transformers", reason="needs the extra isorips[test-all]")

PIECES = ["[CLS]", "[PAD]", "[SEP]", "[UNK]", "[MASK]", ",", "北", "京", *string.ascii_lowercase]
PIECES += [f"##{letter}" for letter in string.ascii_lowercase]
WINDOW = 30


@pytest.fixture(scope="module", params=["bert", "roberta"])
def folder(request, tmp_path_factory):
    """The two kinds count positions differently."""
    return write_model(tmp_path_factory.mktemp(request.param), request.param)


def write_model(path, kind, seed=0):
    """A small random model, whose pieces are letters."""
    config = transformers.AutoConfig.for_model(
        kind,
        vocab_size=len(PIECES),
        hidden_size=16,
        num_hidden_layers=3,
        num_attention_heads=2,
        intermediate_size=16,
        max_position_embeddings=WINDOW + (2 if kind == "bert" else 4),
        initializer_range=0.3,
        pad_token_id=1,
    )
    torch.manual_seed(seed)
    transformers.AutoModelForMaskedLM.from_config(config).save_pretrained(path)
    transformers.BertTokenizer({piece: i for i, piece in enumerate(PIECES)}).save_pretrained(path)
    return path


def states(folder, text, layer=2):
    """Straight from transformers, with every layer run."""
    inputs = transformers.AutoTokenizer.from_pretrained(folder)(text, return_tensors="pt")
    with torch.no_grad():
        found = transformers.AutoModel.from_pretrained(folder)(**inputs, output_hidden_states=True)
    return found.hidden_states[layer][0, 1:-1].numpy()


def unit(rows):
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def sentences(seed, count):
    rng = np.random.default_rng(seed)
    words = ["a", "be", "sea", "deed", "e", "if", "go,"]
    return [" ".join(rng.choice(words, n)) for n in rng.integers(1, 16, count)]


@pytest.mark.parametrize("layer", [None, 1, 3])
def test_a_word_is_the_mean_of_its_pieces_in_context(folder, layer):
    encoder = Encoder(folder, layer=layer, normalize=False)
    text = "The ox, a ж 北京 ox"
    pieces = states(folder, text, layer or 2)
    expected = [pieces[3:5].mean(0), pieces[6], pieces[8], pieces[9], pieces[10:].mean(0)]
    assert encoder.known_words(text, ["THE"]) == ["ox", "a", "北", "京", "ox"]
    assert_allclose(encoder.word_vectors(text, ["THE"]), expected, atol=1e-5)
    tokens = iter(["The", "ox", ",", "a", "ж", "北", "京", "ox"])
    assert_allclose(encoder.word_vectors(tokens, ["the"]), expected, atol=1e-5)


@pytest.mark.parametrize("kind", ["xlm-roberta-xl", "roberta-prelayernorm", "modernbert", "albert"])
def test_only_the_last_layer_gets_a_models_final_norm(kind, tmp_path):
    write_model(tmp_path, kind)
    for layer in 1, 2, 3:
        found = Encoder(tmp_path, layer=layer, normalize=False).word_vectors("a b c d")
        assert_allclose(found, states(tmp_path, "a b c d", layer), atol=1e-4)


def test_sentences_without_words_are_nan_and_counted(folder):
    encoder = Encoder(folder)
    sources = ["a ж", "ж", "", None, np.nan, ", ,", "a\ud800b", "[SEP]"]
    found = score_pairs(sources, ["a"] * 8, encoder, encoder, "clm")
    assert np.flatnonzero(np.isfinite(found["clm"])).tolist() == [0, 6, 7]
    assert found.source_coverage == Coverage(4, 2)
    with pytest.raises(TypeError, match="sentence 1 must be a string"):
        score_pairs(["a", 3], ["a", "b"], encoder, encoder)


def test_centring(folder):
    raw, sample = Encoder(folder, normalize=False), sentences(0, 5)
    center = unit(np.concatenate([raw.word_vectors(text) for text in sample])).mean(axis=0)
    expected = unit(unit(raw.word_vectors("to be")) - center)
    assert_allclose(Encoder(folder).centered(sample).word_vectors("to be"), expected, atol=1e-5)
    for encoder in raw, Encoder(folder):
        with pytest.raises(ValueError, match="fewer than two known words"):
            encoder.centered(["", "a"])


def test_a_score_does_not_depend_on_its_batch(folder):
    encoder, sides = Encoder(folder), (sentences(1, 30), sentences(2, 30))
    together = score_pairs(*sides, encoder, encoder, METHODS)
    for i in range(0, 30, 3):
        alone = explain(sides[0][i], sides[1][i], encoder, encoder, METHODS)
        for name, (distance, parts) in alone.items():
            assert distance == pytest.approx(together[name][i], abs=1e-4), name
            assert sum(part.cost for part in parts) == pytest.approx(distance, abs=1e-4), name


def test_a_long_sentence_is_read_to_its_end(folder):
    letters = list(np.random.default_rng(3).choice(list(string.ascii_lowercase), 100))
    found = Encoder(folder, normalize=False).word_vectors(" ".join(letters))
    assert len(found) == 100
    assert_allclose(found[:10], states(folder, " ".join(letters[:WINDOW]))[:10], atol=1e-5)
    assert_allclose(found[-5:], states(folder, " ".join(letters[-WINDOW:]))[-5:], atol=1e-5)


def test_windows_keep_each_piece_once_and_with_context():
    for count in range(70):
        kept = []
        for seen, own in _windows(count, 12):
            seen, own = range(count)[seen], range(count)[own]
            assert len(seen) == min(count, 12)
            assert seen[0] <= max(own[0] - 3, 0)
            assert seen[-1] >= min(own[-1] + 3, count - 1)
            kept += own
        assert kept == list(range(count))


def test_a_sentence_past_the_limit_is_not_run(folder, monkeypatch):
    encoder, run, seen = Encoder(folder), Transformer._run, []
    monkeypatch.setattr(Transformer, "_run", lambda self, b: seen.extend(b) or run(self, b))
    found = score_pairs(["a " * 1001, "a b"], ["a", "b"], encoder, encoder, skip_long=True)
    assert np.isnan(found["isdm"]).tolist() == [True, False]
    assert (found.too_long, len(seen)) == (1, 3)


def test_it_pickles_by_name(folder, monkeypatch):
    monkeypatch.chdir(folder.parent)
    encoder = Encoder(folder.name, layer=1).centered(sentences(4, 3))
    stored, expected = pickle.dumps(encoder), encoder.word_vectors("to be")
    assert len(stored) < 1000
    transformer.cache_clear()
    monkeypatch.chdir(folder)
    assert_allclose(pickle.loads(stored).word_vectors("to be"), expected)


def test_a_pickle_keeps_its_commit_when_the_branch_moves(tmp_path, monkeypatch):
    branch = ["first"]
    for seed, commit in enumerate(["first", "second"]):
        write_model(tmp_path / commit, "bert", seed)
    monkeypatch.setattr(
        "huggingface_hub.snapshot_download",
        lambda name, revision, **_: tmp_path / (revision or branch[0]),
    )
    encoder = Encoder("maker/tiny")
    stored, expected = pickle.dumps(encoder), encoder.word_vectors("to be")
    branch[0] = "second"
    transformer.cache_clear()  # as in a worker's process
    assert_allclose(pickle.loads(stored).word_vectors("to be"), expected)
    assert not np.allclose(Encoder("maker/tiny").word_vectors("to be"), expected)


def test_a_pickle_takes_a_copy_of_its_folder_but_no_other_model(tmp_path):
    stored = pickle.dumps(Encoder(write_model(tmp_path, "bert")))
    write_model(tmp_path, "bert")
    transformer.cache_clear()
    assert len(pickle.loads(stored).word_vectors("to be")) == 2
    write_model(tmp_path, "bert", seed=1)
    transformer.cache_clear()
    with pytest.raises(ValueError, match="not the model that this Encoder was made from"):
        pickle.loads(stored).word_vectors("to be")


def configure(folder, **settings):
    path = folder / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | settings))


def test_a_dask_task_holds_pytorch_to_one_thread(folder, tmp_path, monkeypatch):
    frames, pd = pytest.importorskip("dask.dataframe"), pytest.importorskip("pandas")
    from isorips.distributed import score_frame

    encoder, pairs = Encoder(folder), {"source": ["to be or"], "target": ["not to be"]}
    expected = score_pairs(*pairs.values(), encoder, encoder, "clm")["clm"]
    lazy = frames.from_pandas(pd.DataFrame(pairs), npartitions=1)
    lazy = score_frame(lazy, encoder, encoder, "clm", scratch=tmp_path)
    seen, run, before = [], Transformer._run, torch.get_num_threads()
    monkeypatch.setattr(
        Transformer, "_run", lambda *a: (seen.append(torch.get_num_threads()), run(*a))[1]
    )
    torch.set_num_threads(2)
    try:
        assert_allclose(lazy.compute(scheduler="threads")["clm"], expected, atol=1e-6)
    finally:
        torch.set_num_threads(before)
    assert set(seen) == {1}


def test_no_pickle_is_opened_and_no_code_is_run(folder, tmp_path, monkeypatch):
    monkeypatch.setattr(torch, "load", lambda *_, **__: pytest.fail("a pickle was opened"))
    copy = shutil.copytree(folder, tmp_path / "model")
    for name in "pytorch_model.bin", "adapter_model.bin":
        torch.save({}, copy / name)
    (copy / "own.py").write_text("raise SystemExit('the code was run')")
    classes = {"AutoConfig": "own.Config", "AutoModel": "own.Model"}
    configure(copy, transformers_weights="adapter_model.bin", auto_map=classes)
    assert_allclose(Encoder(copy).word_vectors("a"), Encoder(folder).word_vectors("a"))
    configure(copy, model_type="own")
    with pytest.raises(ValueError, match="custom code"):
        Encoder(copy, layer=1)
    (copy / "model.safetensors").unlink()
    with pytest.raises(ValueError, match=r"found no model\.safetensors"):
        Encoder(copy, layer=1)


def shorten(path):
    file = path / "tokenizer_config.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | {"model_max_length": 2}))


@pytest.mark.parametrize(
    ("damage", "layer", "message"),
    [
        (lambda path: None, 4, "from 1 to 3, not 4"),
        (lambda path: configure(path, num_hidden_layers=4), 4, "weights lack encoder.layer.3"),
        (lambda path: (path / "model.safetensors").write_bytes(b"cut"), 1, "header"),
        (lambda path: (path / "tokenizer.json").unlink(), 1, "tokenizer"),
        (shorten, 1, "no room for a word"),
    ],
)
def test_a_damaged_model_is_refused(folder, tmp_path, damage, layer, message):
    damage(shutil.copytree(folder, tmp_path / "model"))
    with pytest.raises(ValueError, match=message):
        Encoder(tmp_path / "model", layer=layer)


def test_the_command(folder, tmp_path):
    sides, table, out = (sentences(5, 6), sentences(6, 6)), tmp_path / "in", tmp_path / "out"
    table.write_text("src\tmt\n" + "\n".join(map("\t".join, zip(*sides, strict=True))))
    line = [table, "--encoder", folder, "--layer", 1, "--center-on", table, "-o", out]
    assert CliRunner().invoke(main, ["score", *map(str, line)]).exit_code == 0
    found = np.genfromtxt(out, delimiter="\t", names=True)
    expected = score_pairs(*sides, *map(Encoder(folder, layer=1).centered, sides), ["clm", "opd0"])
    for name, values in expected.items():
        assert_allclose(found[name], values, atol=1e-5)


def test_a_real_encoder_matches_words_with_their_translations():
    try:
        encoder = Encoder("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2")
    except OSError as error:
        pytest.skip(f"the Hugging Face hub is out of reach: {error}")
    source = "My sister drinks coffee with milk."
    targets = ["Meine Schwester trinkt Kaffee mit Milch.", "Mein Bruder fährt mit dem Zug."]
    right, wrong = score_pairs([source] * 2, targets, encoder, encoder, "clm")["clm"]
    assert right < wrong / 2
    parts = explain(source, targets[0], encoder, encoder, "clm")["clm"].parts
    words = zip(source[:-1].split(), targets[0][:-1].split(), strict=True)
    assert {(part.source, part.target) for part in parts} == set(words)
    transformer.cache_clear()


def test_the_retrieve_command(folder, tmp_path):
    sides, paths = (sentences(7, 5), sentences(8, 9)), [tmp_path / name for name in "abc"]
    for path, lines in zip(paths[:2], sides, strict=True):
        path.write_text("\n".join(lines))
    line = [*paths[:2], "--encoder", folder, "--layer", 1, "-o", paths[2]]
    assert CliRunner().invoke(main, ["retrieve", *map(str, line)]).exit_code == 0
    found, encoder = np.genfromtxt(paths[2], delimiter="\t", names=True), Encoder(folder, layer=1)
    expected = retrieve(*sides, encoder, encoder, 1)
    assert (found["candidate_line"] - 1).tolist() == expected.indices[:, 0].tolist()
    assert_allclose(found["score"], expected.scores[:, 0], atol=1e-5)
