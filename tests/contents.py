"""All that an object shows in public, as data that JSON can hold and `==` can compare."""

import dataclasses
from pathlib import Path

import numpy as np

from isorips import concepts, text


def content(value):
    if isinstance(value, np.ndarray):
        return [value.dtype.str, [*value.shape], content(value.ravel().tolist())]
    if isinstance(value, np.generic):
        return content(value.item())
    if isinstance(value, float | Path):
        return str(value)
    if value is None or isinstance(value, str | int):
        return value
    if type(value) in (list, tuple):
        return list(map(content, value))
    if isinstance(value, text.Embeddings):
        return [value.words, content(value.vectors), value.known_words("The HOUSE, das Haus")]
    if isinstance(value, text.Filter):
        return content(value.scores(["The dog and a cat"], ["Der Hund und die Katze"]).round(3))
    if dataclasses.is_dataclass(value):
        names = [field.name for field in dataclasses.fields(value)]
    else:
        names = [*getattr(value, "__dict__", ()), *getattr(value, "__slots__", ())]
    found = {name: content(getattr(value, name)) for name in sorted(names) if name[0] != "_"}
    if isinstance(value, Exception):
        found |= {"<message>": str(value), "name": getattr(value, "name", None)}
    elif isinstance(value, dict):
        found["<items>"] = content(list(value.items()))
    elif isinstance(value, list | tuple | concepts.Concepts):
        found["<items>"] = content(list(value))
    assert found, f"nothing of a {type(value).__name__} would be compared"
    kind = type(value).__name__
    return found | {"<type>": "dict" if kind == "LazyDict" else kind}  # it is pickled as one
