"""A secret's bytes, with a header, a checksum and a Reed-Solomon code that mends a few errors."""

import struct
import zlib
from typing import NamedTuple

import numpy as np
from reedsolo import ReedSolomonError, RSCodec

from secondlook.errors import InputError

# A word of 255 bytes has 32 that are redundant, and can mend half as many.
WORD, REDUNDANT = 255, 32
CONTENT, MENDED = WORD - REDUNDANT, REDUNDANT // 2
MARK, FORMAT = b"SL", 1
HEADER = struct.Struct("<2sBIII")  # the mark, the format, the length, the width and the height
CHECKSUM = struct.Struct("<I")
ALTERED = "Resizing, cropping, editing, a second JPEG, or one below quality 90 destroys one."


class Message(NamedTuple):
    """A compressed secret, and the size that it had before."""

    webp: bytes
    width: int
    height: int


def room(places: int) -> int:
    """The most bytes of a compressed secret that fit in so many places."""
    return places // WORD * CONTENT - HEADER.size - CHECKSUM.size


def encode(message: Message) -> np.ndarray:
    """Whole words, as one row of bytes."""
    header = HEADER.pack(MARK, FORMAT, len(message.webp), message.width, message.height)
    content = header + message.webp + CHECKSUM.pack(zlib.crc32(header + message.webp))
    content += np.random.default_rng(0).bytes(-len(content) % CONTENT)  # zeros suffer in JPEG
    return np.array(RSCodec(REDUNDANT).encode(content), np.uint8)


def decode(received: np.ndarray) -> Message:
    """From the bytes in all of an image's places. What follows the message is ignored."""
    words = received[: len(received) // WORD * WORD].reshape(-1, WORD)
    header = _mended(words[:1])[: HEADER.size]
    if not header.startswith(MARK):
        raise InputError(f"This image holds no secret that can be read. {ALTERED}")
    _, version, length, width, height = HEADER.unpack(header)
    if version != FORMAT:
        raise InputError(f"This secret has format {version}; this version reads format {FORMAT}.")
    end = HEADER.size + length
    words = words[: -(-(end + CHECKSUM.size) // CONTENT)]
    content = words[:, :CONTENT].tobytes()
    if not _is_whole(content, end):  # mending is slow, and seldom needed after PNG
        content = _mended(words)
    if not _is_whole(content, end):
        raise InputError(f"This image holds a secret, but it is damaged. {ALTERED}")
    return Message(content[HEADER.size : end], width, height)


def _mended(words: np.ndarray) -> bytes:
    """Their content, or nothing if a word has too many errors."""
    try:
        return bytes(RSCodec(REDUNDANT).decode(words.tobytes())[0])
    except ReedSolomonError:
        return b""


def _is_whole(content: bytes, end: int) -> bool:
    return content[end : end + CHECKSUM.size] == CHECKSUM.pack(zlib.crc32(content[:end]))
