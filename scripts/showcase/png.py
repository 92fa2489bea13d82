"""Writes PNG files, a strip at a time."""

import struct
import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np


def _chunk(name: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))


def write_png(file: Path, shape: Sequence[int], strips: Iterable[np.ndarray],
              palette: Sequence[str] = ()) -> None:
    """The strips are rows of RGB from 0 to 255, or of indices into a palette of colours such as "#00ff00"."""
    packer = zlib.compressobj(1 if palette else 0)
    with file.open("wb") as out:
        out.write(b"\x89PNG\r\n\x1a\n")
        out.write(_chunk(b"IHDR", struct.pack(">IIBB3x", shape[1], shape[0], 8, 3 if palette else 2)))
        if palette:
            out.write(_chunk(b"PLTE", b"".join(bytes.fromhex(color[1:]) for color in palette)))
        for strip in strips:
            rows = np.pad(strip.astype(np.uint8).reshape(len(strip), -1), ((0, 0), (1, 0)))
            out.write(_chunk(b"IDAT", packer.compress(rows.tobytes())))
        out.write(_chunk(b"IDAT", packer.flush()) + _chunk(b"IEND", b""))
