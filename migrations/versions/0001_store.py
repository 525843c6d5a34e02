"""The relation, its order, the change log and the public views."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

VIEWS = {
    "objects(name, data, concept)": """
        SELECT o.name, o.data, c.id FROM object o JOIN concept c ON c.key = o.concept""",
    "attributes(name, declared, concept)": """
        SELECT a.name, a.declared, (SELECT id FROM concept WHERE key = coalesce(
            (SELECT concept FROM posting WHERE slot = 2 * a.key ORDER BY size LIMIT 1),
            (SELECT concept FROM posting WHERE slot = -2 - (a.key >> 6)
                AND signature >> (a.key & 63) & 1 ORDER BY size LIMIT 1),
            0))
        FROM attribute a""",
    "incidence(object, attribute)": """
        SELECT o.name, a.name
        FROM object o, json_each(o.attributes) item JOIN attribute a ON a.key = item.value""",
    "concepts(id, intent_size, own_object_count)": """
        SELECT id, iif(key, size, (SELECT count(*) FROM attribute)), objects FROM concept""",
    "edges(child, parent)": """
        SELECT c.id, p.id
        FROM concept c, json_each(c.parents) item JOIN concept p ON p.key = item.value
        UNION ALL
        SELECT bottom.id, p.id FROM concept bottom CROSS JOIN concept p
        WHERE bottom.key = 0 AND p.key > 0
            AND p.key NOT IN (SELECT item.value FROM concept c, json_each(c.parents) item)""",
}


def upgrade() -> None:
    op.create_table(
        "attribute",
        sa.Column("key", sa.Integer, primary_key=True),
        sa.Column("name", sa.Text, nullable=False, unique=True),
        sa.Column("declared", sa.Integer, nullable=False),
        sa.Column("weight", sa.Integer, nullable=False),
        sqlite_strict=True,
    )
    op.create_table(
        "concept",
        sa.Column("key", sa.Integer, primary_key=True),
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("size", sa.Integer, nullable=False),
        sa.Column("objects", sa.Integer, nullable=False),
        sa.Column("parents", sa.Text, nullable=False),
        sa.Column("attributes", sa.LargeBinary, nullable=False),
        sa.Column("intent", sa.LargeBinary, nullable=False),
        sqlite_strict=True,
    )
    op.create_index("concept_by_id", "concept", ["id"], sqlite_where=sa.text("id != key"))
    op.create_index(
        "concept_roots", "concept", ["key"], sqlite_where=sa.text("attributes = intent")
    )
    op.create_table(
        "object",
        sa.Column("key", sa.Integer, primary_key=True),
        sa.Column("name", sa.Text, nullable=False, unique=True),
        sa.Column(
            "concept",
            sa.Integer,
            sa.ForeignKey("concept.key", deferrable=True, initially="DEFERRED"),
            nullable=False,
        ),
        sa.Column("attributes", sa.Text, nullable=False),
        sa.Column("data", sa.Text),
        sa.Column("application", sa.Text),
        sqlite_strict=True,
    )
    op.create_index("object_by_concept", "object", ["concept"])
    op.create_table(
        "posting",
        *[
            sa.Column(name, sa.Integer, primary_key=True)
            for name in ("slot", "size", "signature", "concept")
        ],
        sqlite_strict=True,
        sqlite_with_rowid=False,
    )
    log = op.create_table(
        "log",
        sa.Column("revision", sa.Integer, primary_key=True),
        sa.Column("next_key", sa.Integer, nullable=False),
        sa.Column("change", sa.Text),
        sqlite_strict=True,
    )
    op.bulk_insert(log, [{"revision": 0, "next_key": 1}])
    _create_directory_tables()
    _create_class_tables()
    for heading, query in VIEWS.items():
        op.execute(f"CREATE VIEW {heading} AS {query}")


def _create_directory_tables() -> None:
    def name(column: str, owner: str | None = None) -> sa.Column[str]:
        follows = [sa.ForeignKey(owner, ondelete="CASCADE")] if owner else []
        return sa.Column(column, sa.Text, *follows, primary_key=True)

    tables: dict[str, list[sa.schema.SchemaItem]] = {
        "component": [name("name", "object.name"), sa.Column("size", sa.Integer, nullable=False)],
        "provision": [name("service"), name("component", "component.name")],
        "requirement": [name("name"), name("choice"), name("component", "component.name")],
        "subtype": [name("sub"), name("sup")],
    }
    for table, columns in tables.items():
        op.create_table(table, *columns, sqlite_strict=True, sqlite_with_rowid=False)
    for table in ("provision", "requirement"):
        op.create_index(f"{table}_by_component", table, ["component"])


def _create_class_tables() -> None:
    op.create_table(
        "class_source",
        sa.Column("path", sa.Text, primary_key=True),
        sa.Column("folder", sa.Text, nullable=False),
        sa.Column("digest", sa.Text, nullable=False),
        sa.Column("facts", sa.LargeBinary, nullable=False),
        sqlite_strict=True,
    )
    op.create_table(
        "class_duplicate",
        sa.Column("key", sa.Integer, primary_key=True),
        sa.Column("copies", sa.Text, nullable=False),
        sa.Column("since", sa.Integer, nullable=False),
        sa.Column("until", sa.Integer),
        sqlite_strict=True,
    )
    op.create_table(
        "class_dismissal",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("record", sa.Text, nullable=False),
        sqlite_strict=True,
    )
