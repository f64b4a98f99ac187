"""Says in words which lines of a parallel corpus were found out of place."""

import polars as pl

_MOST_RUNS_NAMED = 3


def describe_misalignment(runs: pl.DataFrame) -> list[str]:
    """A message for each language in `runs`, which has the columns of the view `misaligned_lines`."""
    messages = []
    for (lang,), its_runs in runs.sort("lang", "first_line").group_by("lang", maintain_order=True):
        named = its_runs.head(_MOST_RUNS_NAMED).select("first_line", "last_line", "shift").rows()
        faults = [f"lines {first}-{last} {_fault(first, shift)}" for first, last, shift in named]
        if len(its_runs) > len(named):
            faults.append("more are in the view `misaligned_lines`")
        messages.append(
            f"{lang} is not parallel to the other languages: {'; '.join(faults)}. The measures of meaning leave "
            "those lines out. Mend the file and ingest it again."
        )
    return messages


def _fault(first: int, shift: int | None) -> str:
    if shift is None:
        return "are out of order"
    line = first + max(-shift, 0)  # the lines that were slipped in translate nothing
    return f"have slipped by {abs(shift)} (its line {line} translates their line {line + shift})"
