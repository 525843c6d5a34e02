"""The index of index.py for all concepts at once: written by a batch load, read by `verify`."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from aocstore.incremental.sets import NARROW
from aocstore.sets.sparse import Family, Integers, offsets, ranges
from aocstore.store.order import codec, index
from aocstore.store.order.index import HOME, KEY, SIGNATURE_BITS
from aocstore.store.order.session import Session
from aocstore.store.order.transfer import Columns, insert_parts, joined, scan, spans
from aocstore.store.sqlite import schema

_ITEMS_AT_ONCE = 2**20
_WIDE = np.dtype([("run", "i4"), ("size", "i4"), ("word", "i8"), ("concept", "i8")])


class Intents(NamedTuple):
    """All concepts but the bottom. `sets` has positions among the ascending `attribute_keys`."""

    keys: Integers
    sets: Family
    attribute_keys: Integers

    def column_entries(self) -> NDArray[np.int64]:
        """Return `list << 32 | concept` for each entry of each column, ascending."""
        narrow = np.flatnonzero(self.sets.sizes() <= NARROW)
        sets = self.sets if len(narrow) == self.sets.length else self.sets.take(narrow)
        entries = (self.attribute_keys.astype(np.int64) << 33)[sets.items]
        entries |= np.repeat(self.keys[narrow].astype(np.uint32), sets.sizes())
        entries.sort()
        return entries

    def fingerprints(self) -> NDArray[np.uint64]:
        sizes = self.sets.sizes()
        bits = np.uint64(1) << (self.attribute_keys % SIGNATURE_BITS).astype(np.uint64)
        signatures: NDArray[np.uint64] = self._reduced(np.bitwise_or, bits, empty=0)
        signatures[sizes > NARROW] = index.FULL_SIGNATURE
        signatures |= np.minimum(sizes, index.MOST_SIZE).astype(np.uint64) << SIGNATURE_BITS
        return signatures

    def homes(self) -> NDArray[np.int64]:
        """Return each concept's rarest attribute, and among equals the newest, as an edit would."""
        frequencies = np.zeros(len(self.attribute_keys), np.int64)
        for block in self.sets.blocks(max(_ITEMS_AT_ONCE, len(frequencies))):
            frequencies += np.bincount(block.items, minlength=len(frequencies))
        ranks = self._reduced(np.minimum, (frequencies << 32) - self.attribute_keys, empty=1)
        return np.where(self.sets.sizes() > 0, -ranks & 0xFFFFFFFF, index.NO_ATTRIBUTE)

    def _reduced(self, operation: np.ufunc, values: NDArray[Any], empty: int) -> NDArray[Any]:
        results, is_filled = np.full(self.sets.length, empty, values.dtype), self.sets.sizes() > 0
        reduced = [
            operation.reduceat(values[block.items], block.starts[:-1][block.sizes() > 0])
            for block in self.sets.blocks(_ITEMS_AT_ONCE)
        ]
        results[is_filled] = np.concatenate([values[:0], *reduced])
        return results

    def weights(self) -> NDArray[np.int64]:
        """Count the sampled narrow concepts that have each attribute."""
        counted = index.is_sampled(self.keys.astype(np.int64)) & (self.sets.sizes() <= NARROW)  # type: ignore[arg-type]
        items = self.sets.take(np.flatnonzero(counted)).items
        return np.bincount(items, minlength=len(self.attribute_keys))

    def wide_postings(self) -> NDArray[np.void]:
        """Return the rows of the table `wide_posting`, by run, size and concept."""
        sizes, parts = self.sets.sizes(), [np.empty(0, _WIDE)]
        wide = np.flatnonzero(sizes > NARROW)
        wide = wide[np.lexsort((self.keys[wide], sizes[wide]))]
        for span in spans(len(wide), len(self.sets.items)):
            starts, positions = self.sets.take(wide[span])
            attributes = self.attribute_keys[positions]
            runs = attributes >> 6
            is_first = np.append(True, runs[1:] != runs[:-1])
            is_first[starts[:-1]] = True
            firsts = np.flatnonzero(is_first)
            owners = np.repeat(wide[span], np.diff(firsts.searchsorted(starts)))
            part = np.empty(len(firsts), _WIDE)
            part["run"], part["size"] = runs[firsts], sizes[owners]
            part["word"] = np.bitwise_or.reduceat(np.int64(1) << (attributes & 63), firsts)
            part["concept"] = self.keys[owners]
            parts.append(part)
        rows = np.concatenate(parts)
        parts.clear()
        # NumPy sorts short integers in linear time.
        runs = rows["run"].astype(np.min_scalar_type(rows["run"].max(initial=0)))
        return rows.take(np.argsort(runs, kind="stable"))


class Blocks(NamedTuple):
    """Rows of the table `posting` by ascending key, each as a span of one buffer."""

    keys: Integers
    starts: Integers
    ends: Integers
    buffer: bytearray

    @classmethod
    def of(cls, intents: Intents) -> Blocks:
        columns = intents.column_entries()
        places = 2 * intents.homes() + 1 << 32 | intents.keys
        order = np.argsort(places)
        homes = np.empty(len(order), HOME)
        homes["key"], homes["fingerprint"] = intents.keys[order], intents.fingerprints()[order]
        buffer = bytearray(columns.astype(KEY).data)
        parts = _cut(columns, KEY.itemsize, 0), _cut(places[order], HOME.itemsize, len(buffer))
        keys, starts, ends = np.concatenate(parts, axis=1)
        order = np.argsort(keys, kind="stable")
        return cls(keys[order], starts[order], ends[order], buffer + homes.tobytes())


def _cut(places: Integers, width: int, base: int) -> Integers:
    """Cut lists into blocks. Return their keys, and where each starts and ends in the buffer."""
    is_first = np.append(True, (places[1:] ^ places[:-1]) >> 32 != 0)[: len(places)]
    firsts, most = np.flatnonzero(is_first), index.BLOCK_BYTES // width
    counts = -(-np.diff(firsts, append=len(places)) // most)
    starts = np.repeat(firsts, counts) + most * ranges(np.zeros_like(firsts), offsets(counts))
    bounds = base + width * np.append(starts, len(places))
    return np.array([places[starts], bounds[:-1], bounds[1:]])


def write_index(session: Session, blocks: Blocks, intents: Intents) -> None:
    """Replace the whole index, which is quicker than changing a large part of it."""

    def columns(part: slice) -> Columns:
        bounds = zip(blocks.starts[part].tolist(), blocks.ends[part].tolist(), strict=True)
        return blocks.keys[part].tolist(), [blocks.buffer[start:end] for start, end in bounds]

    db = session.db
    db.execute("DELETE FROM posting")
    db.execute("DELETE FROM wide_posting")
    insert_parts(db, schema.posting, ["key", "entries"], len(blocks.keys), columns)
    wide, names = intents.wide_postings(), schema.wide_posting.c.keys()
    insert_parts(
        db, schema.wide_posting, names, len(wide), lambda at: [wide[n][at].tolist() for n in names]
    )
    index.IntentIndex(db).set_size_bound(int(intents.sets.sizes().max(initial=0)))


class StoredLists(NamedTuple):
    """Each entry of the table `posting` as `list << 32 | concept`, in the table's order."""

    columns: NDArray[np.int64]
    homes: NDArray[np.int64]
    fingerprints: NDArray[np.uint64]
    misfiled: NDArray[np.int64]
    """The concepts that a search would look for in another block than theirs."""


def read_lists(session: Session) -> StoredLists:
    """Raises ValueError if a block does not consist of whole entries."""
    columns: list[NDArray[np.int64]] = []
    homes: list[NDArray[np.int64]] = []
    fingerprints, misfiled, before = [], [], -(2**63)
    wanted = joined("key"), joined("length(entries)")
    kinds = (joined(f"iif(key >> 32 & 1 = {kind}, entries, NULL)", "") for kind in (0, 1))
    for _, key_text, length_text, *buffers in scan(session.db, schema.posting, *wanted, *kinds):
        keys, lengths = codec.integers(key_text), codec.integers(length_text)
        following = np.append(keys[1:], 2**63 - 1)
        is_home, entries = keys >> 32 & 1 == 1, np.frombuffer(buffers[1], HOME)
        fingerprints.append(entries["fingerprint"])
        for is_chosen, concepts, width, found in (
            (~is_home, np.frombuffer(buffers[0], KEY), KEY.itemsize, columns),
            (is_home, entries["key"], HOME.itemsize, homes),
        ):
            counts, rests = np.divmod(lengths[is_chosen], width)
            if rests.any() or not counts.all():
                raise ValueError("a block of postings is malformed")
            places = np.repeat(keys[is_chosen] >> 32 << 32, counts) | concepts
            bounds = offsets(counts)
            firsts, lasts = places[bounds[:-1]], places[bounds[1:] - 1]
            misfiled += [firsts[firsts < keys[is_chosen]], lasts[lasts >= following[is_chosen]]]
            found.append(places)
        if len(keys) and before >= keys[0]:
            misfiled.append(np.array([before]))
        before = max([before, *columns[-1][-1:].tolist(), *homes[-1][-1:].tolist()])
    wrong = np.concatenate(misfiled) & 0xFFFFFFFF
    return StoredLists(
        np.concatenate(columns), np.concatenate(homes), np.concatenate(fingerprints), wrong
    )


def read_wide_postings(session: Session) -> NDArray[np.void]:
    """Return what `Intents.wide_postings` should. Raises ValueError if a number is out of range."""
    query = "SELECT run, size, word, concept FROM wide_posting ORDER BY run, size, concept"
    try:
        return np.fromiter(session.db.execute(query), _WIDE)
    except OverflowError:
        raise ValueError("a wide posting is malformed") from None
