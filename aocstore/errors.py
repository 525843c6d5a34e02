"""The errors that a user can cause. Each message is one line that names its cause."""


class AocStoreError(Exception):
    """Base of every error that aocstore raises on purpose."""


class InputError(AocStoreError, ValueError):
    """An argument, or a line of a file, is malformed or past a limit."""


class UnknownNameError(AocStoreError, LookupError):
    """No object, attribute or concept goes by the given name or id."""


class DuplicateNameError(InputError):
    """A name that must be new is taken."""


class StorageError(AocStoreError):
    """The file cannot be opened, read or written as a store."""


class BusyError(StorageError):
    """Other writers kept the store for longer than the time limit."""


class StaleError(AocStoreError):
    """The revision that a reader relies on is no longer available."""
