"""The versions of the libraries that shape the numbers, for provenance."""

from importlib.metadata import version


def library_versions(*names: str) -> dict[str, str]:
    return {name: version(name) for name in ("icadb", "numpy", "torch", *names)}
