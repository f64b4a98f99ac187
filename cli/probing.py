"""The command that finds the axes for a feature."""

import click

COMMANDS: list[click.Command] = []
