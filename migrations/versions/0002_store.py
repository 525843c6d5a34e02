"""Format 2: a smaller order, scales and values, keys for components, and the WAL's stamps."""

import struct
from collections.abc import Iterator
from itertools import batched, groupby
from operator import itemgetter
from typing import Any

import numpy as np
import sqlalchemy as sa
from alembic import op
from bitarray import bitarray

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    _create_bookkeeping_tables()
    _give_components_keys()
    _compact_the_order()
    _add_scales()
    _add_scanned_folders()
    _add_leases_and_history()
    _add_targets()
    _add_origins()


def _add_origins() -> None:
    op.create_table(
        "origin",
        sa.Column("source", sa.Text, primary_key=True),
        sa.Column("places", sa.Text, nullable=False),
        sqlite_strict=True,
        sqlite_with_rowid=False,
    )


def _add_targets() -> None:
    owner = sa.ForeignKey("attribute.key", ondelete="CASCADE")
    op.create_table(
        "target",
        sa.Column("attribute", sa.Integer, owner, primary_key=True),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("is_here", sa.Integer, nullable=False),
        sa.Column("attributes", sa.Text, nullable=False),
        sqlite_strict=True,
    )


def _add_scanned_folders() -> None:
    op.create_table(
        "class_folder",
        sa.Column("path", sa.Text, primary_key=True),
        sa.Column("listing", sa.Text, nullable=False),
        sqlite_strict=True,
    )


def _add_leases_and_history() -> None:
    owner = sa.ForeignKey("component.key", ondelete="CASCADE")
    op.create_table(
        "lease",
        sa.Column("component", sa.Integer, owner, primary_key=True),
        *(sa.Column(name, sa.REAL, nullable=False) for name in ("ttl", "ends")),
        sqlite_strict=True,
    )
    op.create_index("lease_by_end", "lease", ["ends"])
    op.create_table(
        "former",
        sa.Column("revision", sa.Integer, primary_key=True),
        sa.Column("name", sa.Text, primary_key=True),
        *(sa.Column(name, sa.Text) for name in ("attributes", "data")),
        sqlite_strict=True,
        sqlite_with_rowid=False,
    )
    # The empty name marks the revision before which there is no history.
    op.execute(
        "INSERT INTO former SELECT revision, '', NULL, NULL FROM log ORDER BY 1 DESC LIMIT 1"
    )
    is_changed = "AND (old.attributes, old.data) IS NOT (new.attributes, new.data)"
    for name, event, condition in (
        ("component_removed", "DELETE", ""),
        ("component_changed", "UPDATE OF attributes, data", is_changed),
    ):
        op.execute(f"""CREATE TRIGGER {name} AFTER {event} ON object
            WHEN old.application = 'directory' {condition} BEGIN
            INSERT INTO former VALUES (
                (SELECT coalesce(max(revision), 0) + 1 FROM log),
                old.name,
                (SELECT json_group_array(a.name) FROM json_each(old.attributes) item
                    JOIN attribute a ON a.key = item.value),
                old.data)
            ON CONFLICT DO NOTHING; END""")
    op.execute("""CREATE TRIGGER log_pruned AFTER UPDATE OF change ON log WHEN new.change IS NULL
        BEGIN DELETE FROM former WHERE revision <= new.revision; END""")


def _add_scales() -> None:
    op.add_column("object", sa.Column("cells", sa.Text))
    op.create_table(
        "scales",
        sa.Column("key", sa.Integer, primary_key=True),
        sa.Column("definition", sa.Text, nullable=False),
        sqlite_strict=True,
    )
    op.create_table(
        "level",
        sa.Column("scale", sa.Text, primary_key=True),
        sa.Column("sort", sa.Integer, primary_key=True),
        sa.Column("value", sa.Text, primary_key=True),
        sa.Column("cells", sa.Integer, nullable=False),
        sqlite_strict=True,
        sqlite_with_rowid=False,
    )
    op.execute("""CREATE VIEW cells(object, heading, value) AS
        SELECT o.name, json_extract(j.value, '$[0]'), json_extract(j.value, '$[1]')
        FROM object o, json_each(o.cells) j""")


def _create_bookkeeping_tables() -> None:
    tables: dict[str, list[sa.schema.SchemaItem]] = {
        "free_key": [],
        "home": [
            sa.Column("path", sa.LargeBinary, nullable=False),
            sa.Column("inode", sa.Text, nullable=False),
        ],
        "stamp": [
            sa.Column(name, sa.LargeBinary, nullable=False)
            for name in ("mark", "previous", "current")
        ],
        "builder": [sa.Column("name", sa.Text, nullable=False)],
        "size_bound": [sa.Column("size", sa.Integer, nullable=False)],
    }
    for table, columns in tables.items():
        key = sa.Column("key", sa.Integer, primary_key=True)
        op.create_table(table, key, *columns, sqlite_strict=True)
    op.execute("INSERT INTO stamp VALUES (0, x'ff7374616d7073ff', zeroblob(8), zeroblob(8))")
    op.execute("INSERT INTO size_bound SELECT 0, coalesce(max(size), 0) FROM concept")


def _give_components_keys() -> None:
    """The directory's rows refer to keys, and say which component meets which need."""

    def text(name: str, *parts: sa.ForeignKey) -> sa.Column[str]:
        return sa.Column(name, sa.Text, *parts, primary_key=True)

    def key_of(table: str) -> sa.Column[int]:
        follows = sa.ForeignKey(f"{table}.key", ondelete="CASCADE")
        return sa.Column(table, sa.Integer, follows, primary_key=True)

    tables: dict[str, list[sa.schema.SchemaItem]] = {
        "component": [
            text("name", sa.ForeignKey("object.name", ondelete="CASCADE")),
            sa.Column("key", sa.Integer, nullable=False, unique=True),
            sa.Column("size", sa.Integer, nullable=False),
            sa.Column("package", sa.Text),
            sa.Column("source", sa.Text, nullable=False),
            sa.Column("essential", sa.Integer),
        ],
        "provision": [text("service"), key_of("component")],
        "need": [
            sa.Column("key", sa.Integer, primary_key=True),
            *(sa.Column(name, sa.Text, nullable=False) for name in ("name", "condition", "scope")),
        ],
        "requirement": [
            *(sa.Column(name, sa.Integer, primary_key=True) for name in ("need", "clause")),
            key_of("component"),
        ],
        "supply": [key_of("need"), key_of("component")],
    }
    rows = {
        "component": """SELECT name, row_number() OVER (ORDER BY name) AS key, size,
            NULL, 'format-1', NULL FROM component""",
        "provision": """SELECT service, key FROM provision
            JOIN temp.new_component owner ON owner.name = component""",
        "need": """SELECT row_number() OVER (ORDER BY name) AS key, name, '', ''
            FROM (SELECT DISTINCT name FROM requirement)""",
        "requirement": """SELECT DISTINCT need.key, iif(r.type = 'array', r.key + 1, 0), owner.key
            FROM temp.new_component owner CROSS JOIN object USING (name)
            CROSS JOIN json_each(iif(json_valid(data), data, NULL), '$.requires') r
            CROSS JOIN json_each(iif(r.type = 'array', r.value, json_array(r.value))) choice
            CROSS JOIN temp.new_need need ON need.name = CAST(choice.value AS TEXT)""",
        "supply": """SELECT need.key, one.key FROM temp.new_provision one
            JOIN temp.new_need need ON need.name = service
            UNION SELECT need.key, one.key FROM temp.new_component one
            JOIN temp.new_need need USING (name)""",
    }
    # The rows wait outside the file, so that the new tables take the pages of the old ones.
    for table, query in rows.items():
        op.execute(f"CREATE TEMP TABLE new_{table} AS {query}")
        if table in ("component", "need"):
            op.execute(f"CREATE INDEX temp.new_{table}_by_name ON new_{table} (name)")
    for table in ("requirement", "provision", "component"):
        op.drop_table(table)
    for table, columns in tables.items():
        op.create_table(table, *columns, sqlite_strict=True, sqlite_with_rowid=table == "need")
        op.execute(f"INSERT INTO {table} SELECT * FROM temp.new_{table}")
        op.execute(f"DROP TABLE temp.new_{table}")
    for table in ("provision", "requirement", "supply"):
        op.create_index(f"{table}_by_component", table, ["component"])
    op.create_index("need_by_name", "need", ["name", "condition", "scope"], unique=True)
    for name, column in ("component_by_package", "package"), ("component_essential", "essential"):
        op.create_index(name, "component", [column], sqlite_where=sa.text(f"{column} IS NOT NULL"))
    op.execute("""CREATE TRIGGER need_unused AFTER DELETE ON requirement
        WHEN NOT EXISTS (SELECT 1 FROM requirement WHERE need = old.need)
        BEGIN DELETE FROM need WHERE key = old.need; END""")


_ATTRIBUTES_VIEW = """
    CREATE VIEW attributes(name, declared, concept) AS
    SELECT a.name, a.declared, (SELECT id FROM concept WHERE key = coalesce(
        a.concept,
        (SELECT concept FROM wide_posting WHERE run = a.key >> 6
            AND word >> (a.key & 63) & 1 ORDER BY size LIMIT 1),
        0))
    FROM attribute a"""


def _compact_the_order() -> None:
    """Postings go into blocks, and sets of keys become gaps. Damage is left for `rebuild`."""
    db: Any = op.get_bind().connection.driver_connection
    db.create_function("as_gaps", 1, _as_gaps)
    db.create_function("members", 1, lambda blob: len(_members(blob)))
    op.add_column("attribute", sa.Column("concept", sa.Integer))
    op.execute("""UPDATE attribute SET concept =
        (SELECT concept FROM posting WHERE slot = 2 * attribute.key ORDER BY size LIMIT 1)""")
    # The rows wait outside the file, so that the new tables take the pages of the old ones.
    op.execute("""CREATE TEMP TABLE new_concept AS
        SELECT key, nullif(id, key), size, members(attributes), objects, parents,
            as_gaps(attributes), as_gaps(intent) FROM concept""")
    op.execute("""CREATE TEMP TABLE new_wide_posting AS
        SELECT -2 - slot, size, signature, concept FROM posting WHERE slot < -1""")
    op.execute("CREATE TEMP TABLE new_posting (key INTEGER PRIMARY KEY, entries BLOB)")
    db.executemany("INSERT OR IGNORE INTO temp.new_posting VALUES (?, ?)", _blocks(db))
    op.execute("DROP VIEW attributes")
    op.drop_table("concept")
    op.drop_table("posting")

    def key(name: str = "key") -> sa.Column[int]:
        return sa.Column(name, sa.Integer, primary_key=True)

    op.create_table(
        "concept",
        key(),
        sa.Column("other_id", sa.Integer),
        *[sa.Column(name, sa.Integer, nullable=False) for name in ("size", "own_count", "objects")],
        sa.Column("parents", sa.Text, nullable=False),
        sa.Column("attributes", sa.LargeBinary, nullable=False),
        sa.Column("intent", sa.LargeBinary, nullable=False),
        sa.Column("id", sa.Integer, sa.Computed('coalesce(other_id, "key")', persisted=False)),
        sqlite_strict=True,
    )
    op.create_table(
        "posting", key(), sa.Column("entries", sa.LargeBinary, nullable=False), sqlite_strict=True
    )
    op.create_table(
        "wide_posting",
        *map(key, ["run", "size", "word", "concept"]),
        sqlite_strict=True,
        sqlite_with_rowid=False,
    )
    for table in ("concept", "posting", "wide_posting"):
        op.execute(f"INSERT INTO {table} SELECT * FROM temp.new_{table}")
        op.execute(f"DROP TABLE temp.new_{table}")
    for name, column, condition in (
        ("concept_by_id", "other_id", "other_id IS NOT NULL"),
        ("concept_roots", "key", "own_count = size"),
    ):
        op.create_index(name, "concept", [column], sqlite_where=sa.text(condition))
    op.execute(_ATTRIBUTES_VIEW)


def _members(blob: bytes) -> list[int]:
    """Decode a set of format 1: 32-bit keys or, if its length is odd, a bitmap."""
    if len(blob) & 1:
        return list(bitarray(blob, "little").search(1))
    return list(struct.unpack_from(f"<{len(blob) // 4}I", blob))


def _as_gaps(blob: bytes) -> bytes:
    if len(blob) & 1:
        return b"\0" + blob[:-1]
    gaps, last = bytearray(), -1
    for key in sorted(set(_members(blob))):
        gap, last = key - last, key
        while gap > 127:
            gaps.append(gap & 127 | 128)
            gap >>= 7
        gaps.append(gap)
    return bytes(gaps)


def _blocks(db: Any) -> Iterator[tuple[int, bytes]]:
    """Yield the rows of the new table `posting`. Its lists are the slots of format 1."""
    columns = "SELECT slot, group_concat(concept) FROM posting WHERE slot >= 0 AND slot & 1 = 0"
    for slot, text in db.execute(f"{columns} GROUP BY slot"):
        keys = np.sort(np.fromstring(text, np.int64, sep=",")).astype("<u4")
        for start in range(0, len(keys), 165):
            yield slot << 32 | int(keys[start]), keys[start : start + 165].tobytes()
    homes = """SELECT slot, p.concept, intent FROM posting p JOIN concept c ON c.key = p.concept
        WHERE slot >= -1 AND slot & 1 ORDER BY slot, p.concept"""
    for slot, rows in groupby(db.execute(homes), itemgetter(0)):
        for block in batched(rows, 55, strict=False):
            entries = [struct.pack("<IQ", key, _fingerprint(intent)) for _, key, intent in block]
            yield slot << 32 | block[0][1], b"".join(entries)


def _fingerprint(intent: bytes) -> int:
    keys = _members(intent)
    bits = range(56) if len(keys) > 256 else {key % 56 for key in keys}
    return min(len(keys), 255) << 56 | sum([1 << bit for bit in bits])
