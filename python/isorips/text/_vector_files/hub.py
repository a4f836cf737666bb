"""The input table of a Hugging Face model, as word vectors. No code of the model is run.

The table stays in its safetensors file, mapped, and a word is the mean of its pieces there. Only
the most frequent whole words are copied out as rows.
"""

import json
import mmap
import os
import re
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from isorips._extras import require
from isorips.text._numeric import Table
from isorips.text._vector_files.contents import Contents, check_size
from isorips.text._vocabulary import ModelPieces, Subwords

HUB_PREFIX = "hub:"
_ROWS = 20_000  # whole words that get a row, unless a limit is given
_MAX_HEADER = 1 << 27  # bytes
_WEIGHTS, _INDEX, _TOKENIZER = "model.safetensors", "model.safetensors.index.json", "tokenizer.json"
_TABLE = re.compile(
    r"(.*\.)?(word_embeddings|embed_tokens|tok_embeddings|shared|wte)\.weight"
    r"|embeddings|embedding\.weight"  # static models, whose table is all that they have
)
_TYPES = {"F64": "<f8", "F32": "<f4", "F16": "<f2", "BF16": "<u2"}


def is_model_folder(path: Path) -> bool:
    return any((path / name).is_file() for name in (_WEIGHTS, _INDEX, _TOKENIZER))


def read_model(name: str, limit: int | None) -> Contents:
    """`name` is a folder, or a model of the hub, perhaps followed by "@" and a revision."""
    try:
        pieces = ModelPieces(_file(name, _TOKENIZER).read_bytes())
        table = _input_table(_weights(name))
        if pieces.tokenizer.get_vocab_size(with_added_tokens=False) > len(table):
            raise ValueError(f"its tokenizer has more pieces than its {len(table):,} vectors")
        rows = dict(islice(pieces.whole_words(), limit or _ROWS))
        if not rows:
            raise ValueError("none of its pieces is a whole word")
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from None
    return Contents(list(rows), table[list(rows.values())], subwords=Subwords(pieces, table))


class _Missing(ValueError):
    """The model is there, without the file that was asked for."""


def _file(name: str, file: str) -> Path:
    missing = _Missing(f"the model has no {file}")
    if os.path.isdir(name):
        if not Path(name, file).is_file():
            raise missing
        return Path(name, file)
    hub = require("huggingface_hub", "hub")
    model, _, revision = name.partition("@")
    try:
        return Path(hub.hf_hub_download(model, file, revision=revision or None))
    except Exception as error:  # from the hub's client, or from the HTTP library beneath it
        absent = isinstance(error, hub.errors.EntryNotFoundError)
        if absent and not isinstance(error, hub.errors.LocalEntryNotFoundError):
            raise missing from None
        cause = str(error).strip().partition("\n")[0]
        raise OSError(
            f"{name} is no folder, and the Hugging Face hub did not give it: {cause}"
        ) from error


def _weights(name: str) -> Path:
    """The file with the input table. Of a model in shards, no other is fetched."""
    try:
        return _file(name, _WEIGHTS)
    except _Missing:
        try:
            index = _file(name, _INDEX).read_bytes()
        except _Missing:
            raise ValueError(
                f"the model has no {_WEIGHTS}; weights in a pickle can run code, and are not read"
            ) from None
    try:
        shards = json.loads(index)["weight_map"]
        return _file(name, Path(shards[_table_name(shards)]).name)
    except (json.JSONDecodeError, KeyError, TypeError, RecursionError) as error:
        raise ValueError(f"{_INDEX} is damaged ({error})") from None


def _table_name(names: Iterable[str]) -> str:
    """An encoder's table comes before a decoder's."""
    found = sorted(filter(_TABLE.fullmatch, names), key=lambda name: ("decoder" in name, name))
    if not found:
        raise ValueError("found no table of input vectors among the model's weights")
    return found[0]


def _input_table(path: Path) -> Table:
    """A safetensors file is the size of a JSON header in 8 bytes, the header, and the tensors."""
    with path.open("rb") as file:
        size = int.from_bytes(file.read(8), "little")
        try:
            header: Any = dict(json.loads(file.read(min(size, _MAX_HEADER))))
        except (ValueError, TypeError, RecursionError):
            raise ValueError(f"{path.name} is no safetensors file") from None
        data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    entry = header[_table_name(header)]
    try:
        kind, (rows, width), (start, stop) = entry["dtype"], entry["shape"], entry["data_offsets"]
        if kind not in _TYPES:
            raise ValueError(f"its table holds {kind}, not one of {', '.join(_TYPES)}")
        check_size(rows, width, "its table")
        table = np.frombuffer(data, _TYPES[kind], rows * width, 8 + size + start)
        if min(rows, width) < 1 or start < 0 or table.nbytes != stop - start:
            raise ValueError("its table's shape and size disagree")
    except (ValueError, KeyError, TypeError, OverflowError) as error:
        raise ValueError(f"{path.name} is damaged, cut short or quantised ({error})") from None
    if kind == "BF16":  # the upper half of a float32
        table = np.left_shift(table, 16, dtype=np.uint32).view(np.float32)
    return np.require(table.reshape(rows, width), "f8" if kind == "F64" else "f4", "A")
