"""Reads the pictures that the tests compare."""

import math
import struct
import zlib
from pathlib import Path
from typing import NamedTuple


class Picture(NamedTuple):
    width: int
    height: int
    rgb: bytes

    def __repr__(self):
        return f"Picture({self.width}x{self.height}, CRC {zlib.crc32(self.rgb):08x})"


def paeth(left, up, corner):
    return min((left, up, corner), key=lambda neighbour: abs(left + up - corner - neighbour))


PREDICTORS = {
    1: lambda left, up, corner: left,
    2: lambda left, up, corner: up,
    3: lambda left, up, corner: (left + up) // 2,
    4: paeth,
}


def unfilter(kind, row, above, pixel_size):
    if kind == 0:
        return row
    row, above = bytearray(pixel_size) + row, bytes(pixel_size) + above
    for at in range(pixel_size, len(row)):
        row[at] = (row[at] + PREDICTORS[kind](row[at - pixel_size], above[at], above[at - pixel_size])) % 256
    return row[pixel_size:]


def pick_rgb(pixels, pixel_size, offsets):
    rgb = bytearray(len(pixels) // pixel_size * 3)
    for channel, offset in enumerate(offsets):
        rgb[channel::3] = pixels[offset::pixel_size]
    return bytes(rgb)


def read_png(path):
    """Takes 8-bit RGB and RGBA files without interlacing."""
    data = Path(path).read_bytes()
    chunks = {}
    at = 8
    while at < len(data):
        size, name = struct.unpack_from(">I4s", data, at)
        chunks[name] = chunks.get(name, b"") + data[at + 8 : at + 8 + size]
        at += size + 12
    width, height, bits, color_type = struct.unpack_from(">IIBB", chunks[b"IHDR"])
    pixel_size = {(8, 2): 3, (8, 6): 4}[bits, color_type]
    filtered = zlib.decompress(chunks[b"IDAT"])
    pitch = 1 + width * pixel_size
    rows = [bytes(pitch - 1)]
    for start in range(0, len(filtered), pitch):
        rows.append(unfilter(filtered[start], filtered[start + 1 : start + pitch], rows[-1], pixel_size))
    return Picture(width, height, pick_rgb(b"".join(rows[1:]), pixel_size, (0, 1, 2)))


def read_xwd(path):
    """Takes the screen that Xvfb keeps in a file at depth 24: BGRX rows without padding, after a header."""
    data = Path(path).read_bytes()
    width, height = struct.unpack_from(">II", data, 16)
    return Picture(width, height, pick_rgb(data[-width * height * 4 :], 4, (2, 1, 0)))


def psnr_dB(left, right):
    assert (left.width, left.height) == (right.width, right.height)
    squares = sum((a - b) ** 2 for a, b in zip(left.rgb, right.rgb, strict=True))
    return 10 * math.log10(255**2 * len(left.rgb) / squares) if squares else math.inf
