"""Named arrays in one file that opens by memory map.

The file is MAGIC, three little-endian uint32 (version, size and CRC-32 of the header), a JSON
header, the arrays at multiples of 64 bytes, and a CRC-32 of all that went before.
"""

import json
import math
import mmap
import os
import struct
from dataclasses import dataclass
from typing import Any, BinaryIO
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from isorips._io import FilePath

MAGIC = b"\x89ISOVEC\n"
_VERSION = 1
_OPENING = struct.Struct("<8sIII")
_ALIGNMENT = 64
_TYPES = ("|u1", "<i4", "<i8", "<u8", "<f4", "<f8")
_MAX_HEADER = 1 << 24
_CHECKED = 1 << 24  # a file up to this size is read through once, to test its checksum
_PIECE = 1 << 22  # bytes written at a time, which stay in cache from the checksum to the write

Stamp = tuple[int, int, int]


def stamp(status: os.stat_result) -> Stamp:
    """What changes when a file is written to or replaced."""
    return status.st_ino, status.st_size, status.st_mtime_ns


def write_arrays(file: BinaryIO, settings: dict[str, Any], arrays: dict[str, NDArray[Any]]) -> None:
    arrays = {name: np.asarray(a, a.dtype.newbyteorder("<"), "C") for name, a in arrays.items()}
    layout = [[name, array.dtype.str, array.shape] for name, array in arrays.items()]
    header = json.dumps({"settings": settings, "arrays": layout}).encode()
    opening = _OPENING.pack(MAGIC, _VERSION, len(header), crc32(header)) + header
    checksum = 0
    for data in memoryview(opening), *(a.reshape(-1).view(np.uint8).data for a in arrays.values()):
        pieces = [data[start : start + _PIECE] for start in range(0, len(data), _PIECE)]
        for piece in *pieces, memoryview(bytes(-len(data) % _ALIGNMENT)):
            checksum = crc32(piece, checksum)
            file.write(piece)
    file.write(checksum.to_bytes(4, "little"))


def typed(arrays: dict[str, NDArray[Any]], name: str, kinds: str, *shape: int | None) -> Any:
    """A stored array, which must have one of these types, and this shape. None is any size."""
    array = arrays[name]
    sizes = zip(shape, array.shape, strict=False)
    fits = array.ndim == len(shape) and all(wanted in (None, size) for wanted, size in sizes)
    if not fits or array.dtype.str[1:] not in kinds.split():
        raise ValueError(f"its {name} cannot be {array.dtype} of shape {array.shape}")
    return array


@dataclass(frozen=True)
class ArrayFile:
    path: str
    settings: dict[str, Any]
    arrays: dict[str, NDArray[Any]]
    stamp: Stamp
    checksum: int


def map_arrays(path: FilePath, *, verify: bool = False) -> ArrayFile:
    """The arrays, read-only. Of a large file only the header is read, unless `verify` is set."""
    with open(path, "rb") as file:
        status = os.fstat(file.fileno())
        if status.st_size < _OPENING.size:
            raise ValueError(f"{path}: the file is cut short")
        data = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
    magic, version, size, header_checksum = _OPENING.unpack_from(data)
    if magic == MAGIC and version != _VERSION:
        raise ValueError(
            f"{path}: the file has format version {version}, and this isorips reads {_VERSION}"
        )
    text = data[_OPENING.size : _OPENING.size + min(size, _MAX_HEADER)]
    checksum = int.from_bytes(data[-4:], "little")
    try:
        if magic != MAGIC or crc32(text) != header_checksum:
            raise ValueError("the checksum of its header is wrong")
        header, arrays, end = json.loads(bytes(text)), {}, _OPENING.size + size
        for name, kind, shape in header["arrays"]:
            if kind not in _TYPES or min(shape) < 0:
                raise ValueError(f"it declares an array of {kind}, of shape {shape}")
            end += -end % _ALIGNMENT
            arrays[name] = np.frombuffer(data, kind, math.prod(shape), end).reshape(shape)
            end += arrays[name].nbytes
        if end + -end % _ALIGNMENT + 4 != len(data):
            raise ValueError("its size is not the one that it declares")
        if (verify or len(data) <= _CHECKED) and crc32(data[:-4]) != checksum:
            raise ValueError("its checksum is wrong")
        return ArrayFile(
            os.path.realpath(path), header["settings"], arrays, stamp(status), checksum
        )
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError) as error:
        raise ValueError(f"{path}: the file is damaged or cut short ({error})") from None
