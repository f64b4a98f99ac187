"""The errors that icadb raises on purpose. Each message names the cause and the fix."""


class IcadbError(Exception):
    """Base of every error that the command line prints without a traceback."""


class InputError(IcadbError):
    """An option, corpus, model or query cannot be used as given."""


class WarehouseError(IcadbError):
    """The warehouse is missing, unfinished, locked, damaged or out of disk space."""
