"""A seeded mutation fuzzer. ISORIPS_FUZZ multiplies its rounds, and ISORIPS_FUZZ_SEED moves them.

Each case has a generator of its own, so a failure's name and number are enough to repeat it.
"""

import faulthandler
import io
import os
import random
import re
import signal
import sys
import warnings

import numpy as np

from isorips.text._numeric.array_files import map_arrays, write_arrays

_SCALE = float(os.environ.get("ISORIPS_FUZZ", "1"))
_SEED = os.environ.get("ISORIPS_FUZZ_SEED", "0")
_HANG = 10  # seconds of CPU time, which a busy machine does not stretch; a case takes milliseconds

_TOKENS = [
    *(bytes([c]) for c in b"\0\t\n\r \"#'+,-.019;=E|\x80\xff"),
    *(b"\r\n", b'""', b"nan", b"inf", b"-inf", b"1e999", b"1e-999", b"1e308", b"-0", b"1,234"),
    *(b"4294967296", b"9" * 19, b"9" * 5000, b"NA", b"total", b"id", b"word", b"source"),
    *(text.encode() for text in "\ufeff\u2060\u2028\u2212\u00a0\u00b2\u0663\u241b\u0301中"),
]
_EDGES = [0, 1, -1, 2, 3, 255, 65536, 2**31 - 1, -(2**31), 2**32, 2**53 + 1, 2**63 - 1, -(2**63)]
_REALS = [0.0, -0.0, 1.0, -1.0, np.nan, np.inf, -np.inf, 5e-324, 1e-40, 1e30, 1e200, 1.7e308]
_VALUES = [None, True, "", "x", "\ud800", [], {}, [[]], [1, 2], 0.5, 10**400, *_EDGES, *_REALS]


def fuzz(name, rounds, case, refused=lambda error: False):
    """Runs `case(rng)` many times. Only the errors that `refused` accepts may come of it."""

    finds, passed = {}, 0
    # No handler in Python could stop a loop in C. This one shows where it is, and ends the run.
    faulthandler.register(signal.SIGVTALRM, sys.__stderr__, chain=True)
    try:
        for number in range(max(round(rounds * _SCALE), 1)):
            signal.setitimer(signal.ITIMER_VIRTUAL, _HANG)
            try:
                with warnings.catch_warnings():
                    warnings.simplefilter("ignore", UserWarning)  # ours; NumPy's stay errors
                    case(random.Random(f"{_SEED} {name} {number}"))
                passed += 1
            except Exception as error:
                if not refused(error):
                    finds.setdefault((type(error), _place(error)), (number, error))
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        faulthandler.unregister(signal.SIGVTALRM)
    if finds:
        lines = [f"case {n} at {at}: {error!r:.300}" for (_, at), (n, error) in finds.items()]
        raise AssertionError("\n".join([f"{name}:", *lines])) from [*finds.values()][-1][1]
    assert passed, f"every case of {name} was refused, so nothing deep was tried"


def _place(error):
    """The last line of ours that an error came through."""
    place, trace = None, error.__traceback__
    while trace:
        path = trace.tb_frame.f_code.co_filename
        if re.search(r"isorips[/\\]|test_", path):
            place = f"{os.path.basename(path)}:{trace.tb_lineno}"
        trace = trace.tb_next
    return place


def mutated_bytes(rng, data):
    data = bytearray(data)
    for _ in range(rng.choice([0, 1, 1, 1, 1, 1, 2, 2, 3, 8])):
        at = rng.randrange(min(len(data), rng.choice([64, 1 << 30])) + 1)
        span = slice(at, at + rng.choice([1, 1, 2, 8, 64]))
        lines = data.split(b"\n")
        match rng.randrange(10):
            case 0:
                del data[span if rng.random() < 0.7 else slice(at, None)]
            case 1:
                data[span] = rng.randbytes(len(data[span]))
            case 2:
                data[at:at] = data[span] * rng.choice([1, 3, 100])
            case 3:
                data[at:at] = rng.choice(_TOKENS)
            case 4:
                size = rng.choice([4, 8])
                data[at : at + size] = (rng.choice(_EDGES) % 256**size).to_bytes(size, "little")
            case 5:
                lines.insert(rng.randrange(len(lines)), rng.choice([*lines, *_TOKENS]))
                data = bytearray(b"\n".join(lines))
            case 6:
                start = rng.randrange(len(lines))
                del lines[start : rng.choice([start + 1, None])]
                data = bytearray(b"\n".join(lines))
            case 7:
                data = data.replace(bytes([rng.choice(b'\t\n ,.;"01')]), rng.choice(_TOKENS[:30]))
            case _:
                if cells := list(re.finditer(rb"[\w.+-]+", bytes(data))):
                    data[slice(*rng.choice(cells).span())] = rng.choice([b"", *_TOKENS])
    return bytes(data)


def mutated_json(rng, value):
    """One value, at any depth, replaced or left out."""
    if not value or not isinstance(value, dict | list) or rng.random() < 0.1:
        return rng.choice(_VALUES)
    copy = type(value)(value)
    key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if rng.random() < 0.1:
        del copy[key]
    else:
        copy[key] = mutated_json(rng, copy[key])
    return copy


def mutated_values(rng, array):
    """A copy of the same shape and type, with a few entries changed, or all of them scaled."""
    array = np.array(array)
    flat = array.reshape(-1)
    with np.errstate(all="ignore"):
        if array.dtype.kind == "f" and rng.random() < 0.2:
            array *= np.array(rng.choice(_REALS)).astype(array.dtype)
        elif array.size:
            for _ in range(rng.choice([1, 1, 2, 5])):
                odd = rng.choice(_REALS if array.dtype.kind == "f" else _EDGES)
                value = odd if rng.random() < 0.7 else rng.choice(flat)
                flat[rng.randrange(flat.size)] = np.array(value).astype(array.dtype)
    return array


def mutated_array(rng, array):
    """Other values, or another shape, type or layout."""
    if not array.ndim or rng.random() < 0.6:
        return mutated_values(rng, array)
    axis = rng.randrange(array.ndim)
    size = array.shape[axis]
    match rng.randrange(6):
        case 0:
            return array.take(range(rng.choice([0, size // 2, max(size - 1, 0)])), axis)
        case 1:
            return np.concatenate([array, array], axis)
        case 2:
            return rng.choice([array.ravel(), array[None], array.T])
        case 3:
            with np.errstate(all="ignore"):
                return array.astype(rng.choice(["f4", "f8", "i4", "i8", "u1", "u8"]))
        case 4:
            return np.flip(array, axis).copy()
    return np.flip(array, axis)


def mutated_array_file(rng, path):
    """Most mutants get a right checksum, since that of a large file is not read by default."""
    if rng.random() < 0.2:
        return mutated_bytes(rng, path.read_bytes())
    stored = map_arrays(path)
    settings, arrays = stored.settings, stored.arrays
    if rng.random() < 0.3:
        settings = mutated_json(rng, settings)
    else:
        name = rng.choice(list(arrays))
        arrays[name] = mutated_array(rng, arrays[name])
    write_arrays(file := io.BytesIO(), settings, arrays)
    return file.getvalue()
