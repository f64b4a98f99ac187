"""Writes cli.md, schema.md and measures.md from the code: python docs/generate.py"""

from pathlib import Path

import click

from icadb.cli import main
from icadb.warehouse.definitions import definitions, describe, is_view
from icadb.warehouse.tables.measures import KINDS, MEASURES

_NOTICE = "<!-- Written by docs/generate.py. -->"


def cli_page() -> str:
    root = click.Context(main, info_name="icadb", terminal_width=100, max_content_width=100, **main.context_settings)
    sections = [
        f"## icadb {name}\n\n```text\n{command.get_help(click.Context(command, root, name))}\n```\n"
        for name, command in main.commands.items()
    ]
    intro = "Results go to stdout; progress, notes and errors to stderr. A mistake exits with a status above 0.\n"
    return "\n".join([f"{_NOTICE}\n# Commands\n", intro, *sections])


def schema_page() -> str:
    views, macros = [], []
    for name, sql in definitions().items():
        summary, columns = describe(name)
        summary = summary.replace("|", "\\|")
        if is_view(name):
            rows = [f"| `{column}` | " + text.replace("|", "\\|") + " |" for column, text in columns.items()]
            views.append("\n".join([f"### {name}\n\n{summary}\n", "| column | meaning |\n| --- | --- |", *rows, ""]))
        elif not name.startswith("icadb_"):
            macros.append(f"| `{sql.partition('MACRO ')[2].partition(' AS TABLE')[0]}` | {summary} |")
    usage = "Call one as a table: `FROM axis_top(8, 1, n := 5)`.\n\n| macro | rows |\n| --- | --- |"
    return "\n".join([f"{_NOTICE}\n# Schema\n\n## Views\n", *views, "## Named queries\n", usage, *macros, ""])


def measures_page() -> str:
    measures = [
        _row(f"`{name}`", f"{measure.definition}. {measure.method}", measure.limit)
        for name, measure in MEASURES.items()
        if measure.title
    ]
    kinds = [_row(f"`{name}`", f"{kind.description}.", f"`{kind.rule}`", kind.reason) for name, kind in KINDS.items()]
    lines = [
        f"{_NOTICE}\n# Measures and kinds\n",
        "An axis's **top** is its 100 highest occurrences, and its **tail** its highest 1%.",
        "[Method](method.md) says how words are linked, and how far the measures and kinds can be trusted.\n",
        "## Measures\n\n| column of `axes` | definition | what it cannot show |\n| --- | --- | --- |",
        *measures,
        "\n## Kinds\n",
        "The first rule that holds decides.",
        "`languages` is the number of languages of a parallel corpus, and otherwise 1.\n",
        "| kind | meaning | rule | note |\n| --- | --- | --- | --- |",
        *kinds,
        "",
    ]
    return "\n".join(lines)


def _row(*cells: str) -> str:
    return "| " + " | ".join(cell.strip().replace("|", "\\|") for cell in cells) + " |"


PAGES = {"cli.md": cli_page, "schema.md": schema_page, "measures.md": measures_page}

if __name__ == "__main__":
    for file_name, page in PAGES.items():
        Path(__file__).with_name(file_name).write_text(page(), encoding="utf-8")
