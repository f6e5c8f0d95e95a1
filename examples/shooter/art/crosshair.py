"""Draws ../assets/crosshair.png, white with a dark edge so that a game can tint it: `python3 crosshair.py`."""

import struct
import zlib
from pathlib import Path

SIDE = 64


def pixel(x: int, y: int) -> bytes:
    """Grey and opacity, by the distance to a dot and four arms."""
    across, along = sorted(abs(place - (SIDE - 1) / 2) for place in (x, y))
    distance = min(max(across - 1.5, abs(along - 19.5) - 8), along - 1.5)
    return bytes((255, 255) if distance <= 0 else (0, 170) if distance <= 2 else (0, 0))


def chunk(name: bytes, content: bytes) -> bytes:
    return struct.pack(">I", len(content)) + name + content + struct.pack(">I", zlib.crc32(name + content))


rows = b"".join(b"\0" + b"".join(pixel(x, y) for x in range(SIDE)) for y in range(SIDE))
header = chunk(b"IHDR", struct.pack(">IIBBBBB", SIDE, SIDE, 8, 4, 0, 0, 0))
image = b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")
(Path(__file__).parent.parent / "assets" / "crosshair.png").write_bytes(image)
