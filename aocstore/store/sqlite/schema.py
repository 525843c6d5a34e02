"""The private tables. Other programs read the views that the migrations put over them."""

from typing import Any

import sqlalchemy as sa

APPLICATION_ID = int.from_bytes(b"AOCp")
HEAD = "0002"
"""The newest migration, as a constant so that opening a current store need not import Alembic."""

BOTTOM = 0
"""The key of the concept with an empty extent. Its intent and its edges are derived, not stored."""

metadata = sa.MetaData()


def _integer(name: str) -> sa.Column[int]:
    return sa.Column(name, sa.Integer, nullable=False)


def _key(name: str = "key") -> sa.Column[int]:
    return sa.Column(name, sa.Integer, primary_key=True)


def _name() -> sa.Column[str]:
    return sa.Column("name", sa.Text, nullable=False, unique=True)


attribute = sa.Table(
    "attribute",
    metadata,
    _key(),
    _name(),
    _integer("declared"),
    _integer("weight"),  # A sampled count of its postings, to tell rare attributes from common.
    sa.Column("concept", sa.Integer),  # The key of its concept, unless that is wide or the bottom.
    sqlite_strict=True,
)

# Each object keeps its own row, so that verify and rebuild have a source apart from the order.
object_ = sa.Table(
    "object",
    metadata,
    _key(),
    _name(),
    sa.Column(
        "concept",
        sa.Integer,
        sa.ForeignKey("concept.key", deferrable=True, initially="DEFERRED"),
        nullable=False,
    ),
    sa.Column("attributes", sa.Text, nullable=False),  # A JSON array of ascending keys.
    sa.Column("data", sa.Text),
    sa.Column("application", sa.Text),  # The one that keeps its own tables in step with this row.
    sa.Column("cells", sa.Text),  # Its values, as a JSON array of [column, value].
    sa.Index("object_by_concept", "concept"),
    sqlite_strict=True,
)

# A key stands for one intent, unless a large load changes that and leaves the labels alone. The
# public id equals the key unless the concept inherited one.
# Children are found through the postings, which spares an edit one written page for each parent.
concept = sa.Table(
    "concept",
    metadata,
    _key(),
    sa.Column("other_id", sa.Integer),
    _integer("size"),
    _integer("own_count"),
    _integer("objects"),
    sa.Column("parents", sa.Text, nullable=False),  # A JSON array of ascending keys.
    sa.Column("attributes", sa.LargeBinary, nullable=False),
    sa.Column("intent", sa.LargeBinary, nullable=False),
    sa.Column("id", sa.Integer, sa.Computed('coalesce(other_id, "key")', persisted=False)),
    sa.Index("concept_by_id", "other_id", sqlite_where=sa.text("other_id IS NOT NULL")),
    sa.Index("concept_roots", "key", sqlite_where=sa.text("own_count = size")),
    sqlite_strict=True,
)

# The inverted index over intents that order/index.py describes.
posting = sa.Table(
    "posting",
    metadata,
    _key(),
    sa.Column("entries", sa.LargeBinary, nullable=False),
    sqlite_strict=True,
)
wide_posting = sa.Table(
    "wide_posting",
    metadata,
    *map(_key, ["run", "size", "word", "concept"]),
    sqlite_strict=True,
    sqlite_with_rowid=False,
)

# One row with a size that no intent exceeds, so that an intent as long needs no search below it.
size_bound = sa.Table("size_bound", metadata, _key(), _integer("size"), sqlite_strict=True)

# One row with the scales of all columns, as JSON.
scales = sa.Table(
    "scales", metadata, _key(), sa.Column("definition", sa.Text, nullable=False), sqlite_strict=True
)

# How many cells have each value, in the columns whose attributes come and go with their values.
level = sa.Table(
    "level",
    metadata,
    sa.Column("scale", sa.Text, primary_key=True),
    _key("sort"),  # Whether the value is a gap such as NA, a number or other text.
    sa.Column("value", sa.Text, primary_key=True),
    _integer("cells"),
    sqlite_strict=True,
    sqlite_with_rowid=False,
)

# The concept that a relational attribute names. Its store is this one, or KIND.db beside it.
target = sa.Table(
    "target",
    metadata,
    sa.Column(
        "attribute",
        sa.Integer,
        sa.ForeignKey("attribute.key", ondelete="CASCADE"),
        primary_key=True,
    ),
    sa.Column("kind", sa.Text, nullable=False),
    _integer("is_here"),
    sa.Column("attributes", sa.Text, nullable=False),  # A JSON array of names in that store.
    sqlite_strict=True,
)

# The last row holds the counters, so that an edit rewrites no other page for them. The first row
# has no change: it marks where the log begins.
log = sa.Table(
    "log",
    metadata,
    _key("revision"),
    _integer("next_key"),
    sa.Column("change", sa.Text),
    sqlite_strict=True,
)

# Keys of deleted attributes, to be used again so that keys stay as few as the attributes.
free_key = sa.Table("free_key", metadata, _key(), sqlite_strict=True)

# One row with the path under which the store was last written, which is where its WAL is.
home = sa.Table(
    "home",
    metadata,
    _key(),
    sa.Column("path", sa.LargeBinary, nullable=False),
    sa.Column("inode", sa.Text, nullable=False),  # It may not fit a signed integer.
    sqlite_strict=True,
)

# One row with the batch algorithm that last wrote the order, so that `verify` takes another.
builder = sa.Table(
    "builder", metadata, _key(), sa.Column("name", sa.Text, nullable=False), sqlite_strict=True
)

# One row, which every commit changes, by which stamps.py tells whether a WAL fits a file.
stamp = sa.Table(
    "stamp",
    metadata,
    _key(),
    *(sa.Column(name, sa.LargeBinary, nullable=False) for name in ("mark", "previous", "current")),
    sqlite_strict=True,
)


def json_values(parameter: str) -> sa.Select[Any]:
    """Select the items of a JSON array, for `IN`. Unlike a list of parameters, it has no limit."""
    return sa.select(sa.func.json_each(sa.bindparam(parameter)).table_valued("value").c.value)
