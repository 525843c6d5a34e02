"""The errors that a user can cause. Each message is one line that names its cause."""

# Advice names the libraries, as the package may have come from a checkout, a wheel or a URL.
_EXTRAS = {
    "client": "httpx2",
    "dask": "distributed",
    "draw": "pygraphviz",
    "java": "tree-sitter tree-sitter-java",
    "serve": "anyio fastapi uvicorn",
}


class AocStoreError(Exception):
    """The base of every error that aocstore raises on purpose. Its message is one line."""


class InputError(AocStoreError, ValueError):
    """An argument, or a line of a file, is malformed or past a limit."""


class UnknownNameError(AocStoreError, LookupError):
    """No object, attribute or concept goes by the given name or id."""


class DuplicateNameError(InputError):
    """A name that must be new is already taken, or is given twice."""


class NotChordalError(InputError):
    """The algorithm `chordal` was given a relation that is not chordal bipartite.

    `objects` and `attributes` are two of each that prove it. In the doubly lexical order they form
    a Γ: the first object has both attributes, and the second has only the first attribute.
    """

    def __init__(self, message: str, objects: tuple[str, str], attributes: tuple[str, str]) -> None:
        super().__init__(message)
        self.objects = objects
        self.attributes = attributes

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (str(self), self.objects, self.attributes)


class TooLargeError(InputError):
    """The result would be larger than a stated limit."""

    def __init__(self, cause: str, advice: str = "") -> None:
        super().__init__(f"{cause}; {advice}" if advice else cause)
        self._cause = cause  # A caller that has other options gives its own advice.


class StorageError(AocStoreError):
    """The file cannot be opened, read or written as a store."""


class BusyError(StorageError):
    """Other writers kept the store locked for longer than the timeout."""


class StaleError(AocStoreError):
    """The revision that a reader relies on is no longer available."""


class MissingExtraError(AocStoreError):
    """A feature needs libraries that only one of the package's extras installs."""

    def __init__(self, feature: str, extra: str) -> None:
        super().__init__(f"{feature} needs the extra '{extra}': pip install {_EXTRAS[extra]}")
