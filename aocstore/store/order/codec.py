"""How sets of keys are written in the file, one at a time and a whole family at once.

What the SQL views must read is an ascending JSON array. Any other set is a blob: the gaps between
its ascending keys, from -1 on, each in groups of 7 bits with the lowest first and the high bit set
on all but the last. No gap is 0, so a blob that starts with 0 is something else: a bitmap.
"""

from collections.abc import Iterable
from itertools import accumulate, pairwise

import numpy as np
import orjson
from bitarray import bitarray

from aocstore.incremental.sets import EMPTY, NARROW, Bits, Keys, from_array, from_bits, key_set
from aocstore.sets.sparse import Family, Integers, offsets

_BITMAP = b"\0"


def to_json(values: Iterable[int] | Iterable[str]) -> str:
    """Write an ascending JSON array: a stored row, or a parameter for `json_each`."""
    return orjson.dumps(sorted(values)).decode()


def to_blob(keys: Keys) -> bytes:
    if type(keys) is Bits and keys.bits.nbytes < 4 * len(keys):
        return _BITMAP + keys.bits.tobytes()
    blob, last = bytearray(), -1
    for key in sorted(keys):
        gap, last = key - last, key
        while gap > 127:
            blob.append(gap & 127 | 128)
            gap >>= 7
        blob.append(gap)
    return bytes(blob)


def from_blob(blob: bytes) -> Keys:
    """Undo `to_blob`. Raises ValueError if the blob is cut short."""
    if not blob:
        return EMPTY
    if not blob[0]:
        return from_bits(bitarray(blob[1:], "little"))
    if blob.isascii():
        return key_set(list(accumulate(blob, initial=-1))[1:])
    keys, key, shift = [], -1, 0
    for byte in blob:
        key += (byte & 127) << shift
        if byte > 127:
            shift += 7
        else:
            shift = 0
            keys.append(key)
    if shift:
        raise ValueError("a set of keys is cut short")
    return key_set(keys)


def family_to_json(family: Family) -> list[str]:
    """Apply `to_json` to each ascending set, by writing all keys at once and cutting the text."""
    # With -1 after each set, the text is like "[3,5,-1,-1,8,-1]".
    marked = np.insert(family.items, family.starts[1:], -1)
    text = orjson.dumps(marked, option=orjson.OPT_SERIALIZE_NUMPY).decode()
    return f"{text[:-1]},".replace("-1,", "] [").replace(",]", "]").split(" ")[:-1]


def family_from_json(arrays: bytes, count: int) -> Family:
    """Read so many JSON arrays that stand end to end. Raises ValueError on any other text."""
    marked = integers(arrays.replace(b"[]", b"-1,").replace(b"]", b",-1,").replace(b"[", b""))
    ends = np.flatnonzero(marked < 0)
    if not len(ends) == count == arrays.count(b"[") or marked.max(initial=0) >= 2**31:
        raise ValueError("a list of keys is malformed")
    return Family(np.append(0, ends - np.arange(count)), marked[marked >= 0].astype(np.int32))


def integers(text: bytes) -> Integers:
    """Read numbers between commas. Raises ValueError on any other text."""
    if text.translate(None, b"0123456789,-") or b",," in text or text.startswith(b","):
        raise ValueError("a list of numbers is malformed")
    return np.fromstring(text, np.int64, sep=",")


def family_to_blobs(family: Family) -> list[bytearray]:
    """Apply `to_blob` to each ascending set. `sqlite3` takes a bytearray far sooner than bytes."""
    is_narrow = family.sizes() <= NARROW
    if is_narrow.all():
        return _narrow_blobs(family)
    narrow = iter(_narrow_blobs(family.take(np.flatnonzero(is_narrow))))
    return [
        next(narrow) if is_one else bytearray(to_blob(from_array(family.at(position))))
        for position, is_one in enumerate(is_narrow.tolist())
    ]


def _narrow_blobs(family: Family) -> list[bytearray]:
    gaps = np.diff(family.items, prepend=np.int32(-1))
    firsts = family.starts[:-1][family.sizes() > 0]
    gaps[firsts] = family.items[firsts] + 1
    longer = [np.flatnonzero(gaps >> shift) for shift in (7, 14, 21, 28)]
    places = offsets(np.bincount(np.concatenate(longer), minlength=len(gaps)) + 1)
    flat = np.empty(places[-1], np.uint8)
    flat[places[:-1]] = gaps & 127
    for group, entries in enumerate(longer, 1):
        flat[places[entries] + group - 1] |= 128
        flat[places[entries] + group] = gaps[entries] >> 7 * group & 127
    whole = bytearray(flat.data)
    return [whole[start:end] for start, end in pairwise(places[family.starts].tolist())]


def family_from_blobs(blobs: bytes, lengths: Integers) -> Family:
    """Read blobs that stand end to end. Raises ValueError if one is cut short."""
    flat, bounds = np.frombuffer(blobs, np.uint8), offsets(lengths)
    filled = np.flatnonzero(lengths)
    bitmaps = filled[flat[bounds[filled]] == 0]
    if len(bitmaps):
        sets = [from_blob(blobs[start:end]) for start, end in pairwise(bounds.tolist())]
        return Family.of([keys if type(keys) is Bits else sorted(keys) for keys in sets])
    if (flat[bounds[filled + 1] - 1] > 127).any():
        raise ValueError("a set of keys is cut short")
    ends = np.flatnonzero(flat < 128)
    gaps, longer = flat[ends].astype(np.int64), np.arange(len(ends))
    for back in range(1, 5):
        longer = longer[flat[ends[longer] - back] > 127]
        gaps[longer] = gaps[longer] << 7 | flat[ends[longer] - back] & 127
    starts, sums = ends.searchsorted(bounds), offsets(gaps)
    keys = sums[1:] - np.repeat(sums[starts[:-1]] + 1, np.diff(starts))
    return Family(starts, keys.astype(np.int32))
