"""Gathers the subcommands, and turns errors into one message."""

import gc
import io
import sys
from typing import Any

import click

from icadb.cli import comparing, computing, figures, ingesting, intervening, probing, reading, reporting, sharing
from icadb.common.errors import IcadbError

_MODULES = (ingesting, computing, intervening, reporting, probing, comparing, figures, reading, sharing)
_AFTER_NO_MEMORY = "Finished work is kept: stop other programs and repeat the command, or repeat it with"


class _Group(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)  # in the order of use

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly, as after `| head`
        except (IcadbError, OSError) as error:
            raise click.ClickException(str(error)) from error
        except (MemoryError, RuntimeError) as error:
            if isinstance(error, MemoryError):
                raise click.ClickException(f"The memory ran out. {_AFTER_NO_MEMORY} a lower --memory-limit.") from error
            if type(error).__name__ == "OutOfMemoryError":  # torch's, which is not imported here
                raise click.ClickException(f"The GPU's memory ran out. {_AFTER_NO_MEMORY} --device cpu.") from error
            raise


@click.group(
    "icadb",
    cls=_Group,
    commands=[command for module in _MODULES for command in module.COMMANDS],
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
@click.version_option(package_name="icadb")
def main() -> None:
    """See what each layer of a multilingual model encodes: ICA on word vectors, queried with SQL."""
    gc.set_threshold(50_000)  # at the default, collections among the libraries' objects take a tenth of a short command
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # Windows would redirect into a code page that lacks most scripts
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="backslashreplace")
