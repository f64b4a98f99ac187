"""The `icadb` command. Each subcommand parses, calls the library and prints."""

from icadb.cli.group import main

__all__ = ["main"]
