"""Tells what kind of vectors a path holds, by content, and hands it to that format's reader."""

import os
import re
import warnings
from dataclasses import replace
from pathlib import Path

from isorips._io import FilePath, open_bytes
from isorips.text._numeric import MAGIC
from isorips.text._vector_files.binary import is_word2vec_binary, read_npz, read_word2vec_binary
from isorips.text._vector_files.contents import Contents, Request
from isorips.text._vector_files.fasttext import is_fasttext, read_fasttext
from isorips.text._vector_files.hub import HUB_PREFIX, is_model_folder, read_model
from isorips.text._vector_files.libraries import SPACY_PREFIX, read_spacy, with_pieces
from isorips.text._vector_files.text import read_text
from isorips.text._vocabulary import WORD_START

_OPENING = 1 << 14  # bytes by which a format is told
_BPEMB_NAME = re.compile(r"(.+)\.d\d+\.w2v\.(bin|txt)(\.gz)?")
_UNREADABLE = {
    rb"\x80[\x02-\x05]": "a pickle, and opening one can run any code; if you trust it, load it "
    "with gensim and pass it to Embeddings.from_gensim",
    re.escape(MAGIC): "in the mapped format, which must be a plain file, not gzipped or piped",
    rb"BZh\d1AY|\xfd7zXZ\0|\x28\xb5\x2f\xfd|.{257}ustar[\0 ]": "an archive; unpack it first",
    rb"\x93NUMPY": "an array without words; save 'words' and 'vectors' in one .npz",
    rb"\n.\n\x05<unk>": "a SentencePiece model; name the file of vectors that goes with it",
}


def read_vectors(request: Request, sentencepiece: FilePath | None) -> Contents:
    """Any format but the mapped one."""
    path = Path(request.path)
    if sentencepiece is None and (name := _BPEMB_NAME.fullmatch(path.name)):
        beside = path.with_name(f"{name[1]}.model")
        sentencepiece = beside if beside.is_file() else None
    if sentencepiece is not None:
        return with_pieces(_read(replace(request, limit=None)), sentencepiece, request.limit)
    contents = _read(request)
    if sum(word.startswith(WORD_START) for word in contents.words[:100]) >= 10:
        warnings.warn(
            f"{path} holds pieces of words, and few words will be found without their "
            "SentencePiece model; name it, or keep it beside them under BPEmb's names",
            stacklevel=3,
        )
    return contents


def _read(request: Request) -> Contents:
    path = request.path
    if os.fspath(path).startswith(HUB_PREFIX) and not os.path.exists(path):
        return read_model(os.fspath(path).removeprefix(HUB_PREFIX), request.limit)
    if is_model_folder(Path(path)):
        return read_model(os.fspath(path), request.limit)
    names_package = os.fspath(path).startswith(SPACY_PREFIX) and not os.path.exists(path)
    if names_package or os.path.isdir(path):
        return read_spacy(path, request.limit)
    if Path(path).suffix.lower() == ".npz":
        return read_npz(request)
    with open_bytes(path) as source:
        opening = source.peek(_OPENING)
        if opening.startswith(b"PK\3\4"):
            if not os.path.isfile(path):
                raise ValueError(f"{path}: an archive must be a file, not a pipe")
            return read_npz(request)
        if is_fasttext(opening):
            return read_fasttext(source, request)
        if is_word2vec_binary(opening):
            return read_word2vec_binary(source, request)
        for signature, kind in _UNREADABLE.items():
            if re.match(signature, opening, re.DOTALL):
                raise ValueError(f"{path}: the file is {kind}")
        return read_text(source, request)
