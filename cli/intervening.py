"""The commands that edit the model as it runs."""

import click

COMMANDS: list[click.Command] = []
