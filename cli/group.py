"""Gathers the subcommands, and turns errors into one message."""

from typing import Any

import click

from icadb.cli import comparing, computing, figures, ingesting, intervening, probing, reading, reporting
from icadb.common.errors import IcadbError

_MODULES = (ingesting, computing, intervening, reporting, probing, comparing, figures, reading)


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


@click.group(
    "icadb",
    cls=_Group,
    commands=[command for module in _MODULES for command in module.COMMANDS],
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
@click.version_option(package_name="icadb")
def main() -> None:
    """See what each layer of a multilingual model encodes: ICA on word vectors, queried with SQL."""
