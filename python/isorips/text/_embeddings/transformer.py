"""A Hugging Face model, loaded without running anything of its own, and run on pieces of words."""

import copy
import hashlib
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from isorips._extras import require

_WEIGHTS = ("model.safetensors", "model-*-of-*.safetensors")
_FILES = ("config.json", "tokenizer*", "*_tokens*.json", "vocab.*", "merges.txt", "*.model")
_WINDOW = 512  # pieces, for a model that states no limit; attention grows as the square of it
_BATCH_PIECES = 2048  # more fill a GPU better, and fewer stay in a CPU's cache
_SAMPLED = 16  # numbers of each tensor that go into a model's fingerprint
_FILL = 0.85  # no sentence of a batch is shorter than this share of its longest


class Transformer:
    """The tokenizer of a model, and its layers up to `layer`."""

    def __init__(self, name: str, revision: str | None, layer: int | None, device: str) -> None:
        self._torch = require("torch", "encoder")
        library = require("transformers", "encoder")
        self._device = device
        folder = _folder(name, revision)
        files = [file for pattern in _WEIGHTS for file in sorted(folder.glob(pattern))]
        if not files:
            raise ValueError(f"{name}: found no model.safetensors; other weights are never loaded")
        try:
            with _quiet(library.logging):
                self._load_model(library, folder, files, layer)
                self._load_tokenizer(library, folder)
            self._model.to(device)
        except (ImportError, MemoryError):
            raise
        except Exception as error:  # each library has kinds of its own, some plain Exception
            raise ValueError(f"{name}: {_first_line(error)}") from error

    def _load_model(self, library: Any, folder: Path, files: list[Path], layer: int | None) -> None:
        config = library.AutoConfig.from_pretrained(folder, trust_remote_code=False)
        if config.is_encoder_decoder or type(config) not in library.MODEL_MAPPING:
            raise ValueError(f"a model of type {config.model_type!r} is not a text encoder")
        depth = config.num_hidden_layers
        self.layer: int = -(-2 * depth // 3) if layer is None else layer
        if not 1 <= self.layer <= depth:
            raise ValueError(f"the layer must be from 1 to {depth}, not {layer}")
        # Given a folder, transformers would open whichever files its settings name, pickles too.
        weights: dict[str, Any] = {}
        for file in files:
            weights |= require("safetensors.torch", "encoder").load_file(file)
        self.fingerprint = _fingerprint(folder, weights)
        self._model, self._has_final_norm = self._cut(library, config, weights, self.layer), False
        if self.layer < depth:
            # Some models end with a norm, which only the last of their layers should get.
            longer = self._cut(library, config, weights, self.layer + 1)
            ids = self._torch.arange(min(config.vocab_size, 3))[None]
            with self._torch.inference_mode():
                ours = self._model(input_ids=ids).last_hidden_state
                true = longer(input_ids=ids, output_hidden_states=True).hidden_states[self.layer]
            if ours.shape == true.shape and not self._torch.allclose(ours, true, atol=1e-5):
                self._model, self._has_final_norm = longer, True
        self.width: int = config.hidden_size
        self._padding = config.pad_token_id or 0

    def _cut(self, library: Any, config: Any, weights: dict[str, Any], layers: int) -> Any:
        """The model with only its first layers."""
        config = copy.deepcopy(config)
        config.num_hidden_layers = layers
        model, report = library.MODEL_MAPPING[type(config)].from_pretrained(
            None,
            config=config,
            state_dict=dict(weights),
            dtype=self._torch.float32,
            output_loading_info=True,
        )
        if missing := sorted(key for key in report["missing_keys"] if "pooler" not in key):
            raise ValueError(f"its weights lack {missing[0]}")
        return model

    def _load_tokenizer(self, library: Any, folder: Path) -> None:
        tokenizer = library.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        self._tokenizer: Any = getattr(tokenizer, "backend_tokenizer", None)
        if self._tokenizer is None or len(tokenizer) <= len(tokenizer.all_special_ids):
            raise ValueError("found no tokenizer.json, nor a vocabulary to make one from")
        if len(tokenizer) > self._model.get_input_embeddings().num_embeddings:
            raise ValueError("its tokenizer has more pieces than its model")
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        self._tokenizer.encode_special_tokens = True  # "<s>" in a sentence is only text
        self.unknown: int | None = tokenizer.unk_token_id
        sample = self._tokenizer.encode("a")
        own = np.flatnonzero(np.equal(sample.special_tokens_mask, 0))
        self._opening, self._closing = sample.ids[: own[0]], sample.ids[own[-1] + 1 :]
        places = getattr(self._model.config, "max_position_embeddings", _WINDOW)
        table = getattr(getattr(self._model, "embeddings", None), "position_embeddings", None)
        if getattr(table, "padding_idx", None) is not None:  # RoBERTa counts from past its padding
            places -= self._padding + 1
        self._window = min(places, tokenizer.model_max_length) - (len(sample) - len(own))
        if self._window < 1:
            raise ValueError("its stated length leaves no room for a word")

    def split(self, texts: list[str]) -> list[Any]:
        """Each text's pieces, with their `ids` and their `offsets` in characters."""
        return list(self._tokenizer.encode_batch(texts, add_special_tokens=False))

    def states(self, sentences: Sequence[list[int]]) -> list[NDArray[np.float32]]:
        """A vector for each piece of each sentence."""
        found = [np.empty((len(pieces), self.width), np.float32) for pieces in sentences]
        jobs = [
            (pieces[seen], out[kept], kept.start - seen.start)
            for pieces, out in zip(sentences, found, strict=True)
            for seen, kept in _windows(len(pieces), self._window)
        ]
        jobs.sort(key=lambda job: len(job[0]))
        while jobs:
            longest, batch = len(jobs[-1][0]), [jobs.pop()]
            while jobs and len(jobs[-1][0]) >= _FILL * longest:
                if (len(batch) + 1) * longest > _BATCH_PIECES:
                    break
                batch.append(jobs.pop())
            states = self._run([pieces for pieces, _, _ in batch])
            for state, (_, out, skipped) in zip(states, batch, strict=True):
                out[:] = state[skipped : skipped + len(out)]
        return found

    def _run(self, batch: list[list[int]]) -> NDArray[np.float32]:
        rows = [self._opening + pieces + self._closing for pieces in batch]
        mask = np.arange(len(rows[0])) < np.array([len(row) for row in rows])[:, None]
        ids = np.full(mask.shape, self._padding, np.int64)
        ids[mask] = np.concatenate(rows)
        with self._torch.inference_mode():
            found = self._model(
                input_ids=self._torch.from_numpy(ids).to(self._device),
                attention_mask=self._torch.from_numpy(mask.astype(np.int64)).to(self._device),
                output_hidden_states=self._has_final_norm,
            )
        states = (
            found.hidden_states[self.layer] if self._has_final_norm else found.last_hidden_state
        )
        return np.asarray(states[:, len(self._opening) :].cpu())


@lru_cache(maxsize=2)  # one a side
def transformer(name: str, revision: str | None, layer: int | None, device: str) -> Transformer:
    """The model, loaded once however many copies of its `Encoder` a process is sent."""
    return Transformer(name, revision, layer, device)


def _windows(count: int, size: int) -> Iterator[tuple[slice, slice]]:
    """The pieces that the model sees at a time, and those of them whose vectors are kept.

    A kept piece has a quarter of a window on each side, unless the sentence ends there.
    """
    done = 0
    while done < count:
        start = max(min(done - size // 4, count - size), 0)
        stop = count if start + size >= count else start + size - size // 4
        yield slice(start, start + size), slice(done, stop)
        done = stop


def _folder(name: str, revision: str | None) -> Path:
    if os.path.isdir(name):
        return Path(name)
    hub = require("huggingface_hub", "encoder")
    try:
        patterns = [*_FILES, *_WEIGHTS]
        return Path(hub.snapshot_download(name, revision=revision, allow_patterns=patterns))
    except Exception as error:  # from the hub's client, or from the HTTP library beneath it
        raise OSError(
            f"{name} is no folder, and the Hugging Face hub did not give it: {_first_line(error)}"
        ) from error


def commit_of(name: str, revision: str | None) -> str | None:
    """The commit that a revision on the hub stands for now. A folder has none."""
    return None if os.path.isdir(name) else _folder(name, revision).name


def _fingerprint(folder: Path, weights: dict[str, Any]) -> str:
    """Of the settings, the tokenizer, and a few numbers of each tensor."""
    found = hashlib.sha256()
    for file in sorted({file for pattern in _FILES for file in folder.glob(pattern)}):
        found.update(file.read_bytes() if file.is_file() else b"")
    for name in sorted(weights):
        values = weights[name].flatten()
        found.update(values[:: len(values) // _SAMPLED + 1].double().numpy().tobytes())
    return found.hexdigest()[:32]


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]


@contextmanager
def _quiet(logging: Any) -> Iterator[None]:
    """Without the report of unused weights, which the layers left out would fill."""
    level, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(level)
        if bars:
            logging.enable_progress_bar()
