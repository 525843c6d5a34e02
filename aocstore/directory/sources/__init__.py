"""Lists of components: JSON Lines, Debian's control files, and Python environments."""

import logging

from aocstore.collector import no_collections
from aocstore.directory.component import Component
from aocstore.errors import InputError
from aocstore.formats.records import parse_json
from aocstore.formats.targets import check_path
from aocstore.formats.text import FilePath, Text, label, located, read_text
from aocstore.names import quoted

_log = logging.getLogger(__name__)


@no_collections()
def read_components(path: FilePath, encoding: str | None = None) -> list[Component]:
    """Read JSON Lines, or a Debian `Packages` or dpkg `status` file, told apart by their start."""
    check_path(path)
    _log.info("Reading %s", label(path))
    text = read_text(path, encoding)
    _, first = next(text.filled_lines(), (0, "{"))
    if first.lstrip().startswith(("{", "[")):
        return _json_lines(text)
    from aocstore.directory.sources import debian

    return debian.packages(text)


def installed_components(environment: FilePath | None = None) -> list[Component]:
    """Describe the distributions in an environment's folder or `site-packages`, or in this one."""
    from aocstore.directory.sources import python

    return python.distributions(environment)


def _json_lines(text: Text) -> list[Component]:
    components, lines = [], dict[str, int]()
    for number, line in text.filled_lines():
        try:
            component = Component.from_record(parse_json(line))
        except InputError as error:
            raise located(text.source, number, error) from None
        if (first := lines.setdefault(component.name, number)) != number:
            cause = f"the component {quoted(component.name)} is already on line {first}"
            raise located(text.source, number, cause)
        components.append(component)
    return components
