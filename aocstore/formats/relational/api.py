"""The public call, which reads either form of a family."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from aocstore.analysis.relational import Quantifier
from aocstore.analysis.relational.quantifiers import Relation, chosen_quantifiers
from aocstore.context import Context
from aocstore.errors import InputError
from aocstore.formats import is_family_file
from aocstore.formats.io.decoding import STANDARD_INPUT, FilePath, read_text
from aocstore.formats.relational import folder, rcft
from aocstore.support.gc_pause import no_collections
from aocstore.support.validation import check_path


class RelationalFamily(NamedTuple):
    """The result of `read_family`: the first three arguments of `relational_posets`."""

    kinds: dict[str, Context]
    """The context of each kind."""
    relations: dict[Relation, Context]
    """The links of each (source kind, name, target kind)."""
    quantifiers: dict[Relation, Quantifier]
    """The quantifier of each relation for which the file or the caller states one."""


@no_collections()
def read_family(
    path: FilePath,
    encoding: str | None = None,
    *,
    quantifier: Quantifier | Mapping[Any, Quantifier] | None = None,
) -> RelationalFamily:
    """Read a folder of context files, or FCA4J's .rcft file, for `relational_posets`.

    A folder has files named KIND.suffix and SOURCE.NAME.TARGET.suffix (see docs/tool-formats.md).
    `quantifier` overrides the file's, for all relations or for those that it maps, by key or by
    name. A link to an unknown object or kind raises an `InputError` that names the file and line.
    """
    name = check_path(path)
    stated: dict[Relation, rcft.Scaling] = {}
    if name != STANDARD_INPUT and Path(path).is_dir():
        kinds, relations = folder.parse(Path(path), encoding)
    elif name == STANDARD_INPUT or is_family_file(path):
        kinds, relations, stated = rcft.parse(read_text(path, encoding))
    else:
        cause = "a family is a folder of context files, or an .rcft file"
        raise InputError(f"{name}: {cause if Path(path).exists() else 'there is no such folder'}")
    chosen = {} if quantifier is None else chosen_quantifiers(quantifier, relations)
    kept = {key: scaling.quantifier() for key, scaling in stated.items() if key not in chosen}
    return RelationalFamily(kinds, relations, kept | chosen)
