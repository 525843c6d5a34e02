"""The directory's private tables, which index the components' data, and the views it reads."""

import sqlalchemy as sa

from aocstore.store.sqlite.schema import metadata


def _name(name: str, owner: str | None = None) -> sa.Column[str]:
    follows = [sa.ForeignKey(owner, ondelete="CASCADE")] if owner else []
    return sa.Column(name, sa.Text, *follows, primary_key=True)


def _table(name: str, *parts: sa.schema.SchemaItem) -> sa.Table:
    return sa.Table(name, metadata, *parts, sqlite_strict=True, sqlite_with_rowid=False)


def _key(table: str) -> sa.Column[int]:
    follows = sa.ForeignKey(f"{table}.key", ondelete="CASCADE")
    return sa.Column(table, sa.Integer, follows, primary_key=True)


# `name` is the label, such as ms@2.1.3, and `package` is the bare name if the two differ. `size`
# counts a component's services and tags, and ranks the matches of a search. The other tables refer
# to `key`, which stays when the component is replaced or relabelled.
component = _table(
    "component",
    _name("name", "object.name"),
    sa.Column("key", sa.Integer, nullable=False, unique=True),
    sa.Column("size", sa.Integer, nullable=False),
    sa.Column("package", sa.Text),
    sa.Column("source", sa.Text, nullable=False),
    sa.Column("essential", sa.Integer),
    sa.Index("component_by_package", "package", sqlite_where=sa.text("package IS NOT NULL")),
    sa.Index("component_essential", "essential", sqlite_where=sa.text("essential IS NOT NULL")),
)

# What each component provides, supertypes included.
provision = _table(
    "provision",
    _name("service"),
    _key("component"),
    sa.Index("provision_by_component", "component"),
)

# Each distinct thing that is required: a name, the text after it, such as ":any (>= 2)", and the
# source, ecosystem and architecture of those who ask. A trigger drops it with its last requirement.
need = sa.Table(
    "need",
    metadata,
    sa.Column("key", sa.Integer, primary_key=True),
    *(sa.Column(name, sa.Text, nullable=False) for name in ("name", "condition", "scope")),
    sa.Index("need_by_name", "name", "condition", "scope", unique=True),
    sqlite_strict=True,
)

# Who has each need. `clause` is 0 if it stands on its own. For one of several alternatives, it is
# the place of their list among the component's requirements, from 1.
requirement = _table(
    "requirement",
    sa.Column("need", sa.Integer, primary_key=True),
    sa.Column("clause", sa.Integer, primary_key=True),
    _key("component"),
    sa.Index("requirement_by_component", "component"),
)

_DROP_UNUSED = """CREATE TRIGGER need_unused AFTER DELETE ON requirement
    WHEN NOT EXISTS (SELECT 1 FROM requirement WHERE need = old.need)
    BEGIN DELETE FROM need WHERE key = old.need; END"""
sa.event.listen(requirement, "after_create", lambda _, db, **__: db.exec_driver_sql(_DROP_UNUSED))

# Who meets each need. Edits compare the versions, so that questions never have to.
supply = _table(
    "supply", _key("need"), _key("component"), sa.Index("supply_by_component", "component")
)

# `ends` is in seconds since 1970, and a renewal sets it to `ttl` seconds from then.
lease = sa.Table(
    "lease",
    metadata,
    _key("component"),
    *(sa.Column(name, sa.REAL, nullable=False) for name in ("ttl", "ends")),
    sa.Index("lease_by_end", "ends"),
    sqlite_strict=True,
)

# The attributes and data of a name before a revision, or nulls if it was new. See live/history.py.
former = _table(
    "former",
    sa.Column("revision", sa.Integer, primary_key=True),
    _name("name"),
    *(sa.Column(name, sa.Text) for name in ("attributes", "data")),
)

# The paths, as a JSON array, that each source was last imported from.
origin = _table("origin", _name("source"), sa.Column("places", sa.Text, nullable=False))

subtype = _table("subtype", _name("sub"), _name("sup"))

incidence = sa.table("incidence", sa.column("object"), sa.column("attribute"))
