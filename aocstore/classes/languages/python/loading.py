"""What importing a module runs, and whether one more import would change that for the worse."""

import sys
from collections.abc import Iterable, Mapping

from aocstore.classes.model.facts import Module

# These parts of the standard library are missing on some systems, or act when they are imported.
_UNPORTABLE = (
    *("antigravity", "crypt", "curses", "fcntl", "grp", "msvcrt", "posix", "pty", "pwd"),
    *("readline", "resource", "rlcompleter", "syslog", "termios", "this", "tkinter", "tty"),
    *("turtle", "winreg", "winsound"),
)


def packages_of(module: str) -> list[str]:
    """List `a`, `a.b` and `a.b.c` for `a.b.c`."""
    parts = module.split(".")
    return [".".join(parts[: count + 1]) for count in range(len(parts))]


def lists_lazy_modules(module: Module) -> bool:
    """Tell whether the plain imports of a module may wait until their names are used."""
    return "__lazy_modules__" in module["bindings"]


class ImportGraph:
    """The imports that run when a module is imported.

    A question concerns few modules, so their edges are found as it meets them.
    """

    def __init__(self, modules: Mapping[str, Module]) -> None:
        self._modules = modules
        self._edges: dict[tuple[str, bool], set[str]] = {}
        self._reached: dict[tuple[str, bool], set[str]] = {}

    def entered(self, importer: str, module: str, name: str = "") -> set[str]:
        """Return the modules that one import needs. The importer's own packages are under way."""
        if f"{module}.{name}" in self._modules:
            module = f"{module}.{name}"
        own = packages_of(importer)
        return {module, *(each for each in packages_of(module) if each not in own)}

    def reach(self, start: str, surely: bool = False) -> set[str]:
        """Return all that a module imports, however far, or only what it `surely` does."""
        if (start, surely) not in self._reached:
            found = self._reached[start, surely] = set()
            pending = [start]
            for module in pending:
                new = self.imports(module, surely) - found
                found |= new
                pending += new
        return self._reached[start, surely]

    def with_reach(self, modules: Iterable[str], surely: bool = False) -> set[str]:
        return {each for module in modules for each in (module, *self.reach(module, surely))}

    def added(self, importer: str, entered: set[str]) -> set[str]:
        """Return what these modules load that importing `importer` does not load today."""
        loaded = self.with_reach(packages_of(importer), surely=True)
        return {
            each
            for each in self.with_reach(entered, surely=True) - loaded
            if each in self._modules or not _is_at_hand(each, loaded)
        }

    def imports(self, module: str, surely: bool = False) -> set[str]:
        """Return the modules that the top level of a module imports itself."""
        if (module, surely) not in self._edges:
            loads = self._modules[module].get("loads", ()) if module in self._modules else ()
            self._edges[module, surely] = {
                each
                for source, name, when in loads
                if when == "always" or (when == "maybe" and not surely)
                for each in self.entered(module, source, name)
            } - {module}
        return self._edges[module, surely]


def _is_at_hand(module: str, loaded: set[str]) -> bool:
    top = module.partition(".")[0]
    return top in loaded or (top in sys.stdlib_module_names and top not in _UNPORTABLE)
