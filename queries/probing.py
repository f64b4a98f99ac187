"""`icadb probe`: the axes that best separate a label, chosen on half of the lines and measured on the rest."""

import os
from collections.abc import Sequence

import polars as pl

from icadb.common.errors import InputError
from icadb.common.layers import Layers, choose_layers
from icadb.queries.probe_labels import Label, Labels
from icadb.warehouse import Location, open_warehouse


def probe(
    warehouse: Location,
    label: Label,
    *,
    among: Label | None = None,
    labels: str | os.PathLike[str] | None = None,
    langs: str | Sequence[str] | None = None,
    layers: Layers = "all",
    n: int = 1,
    encoding: str | None = None,
) -> pl.DataFrame:
    """Each layer's `n` axes that best separate `label`, with a row for each language and one for their mean.

    `label` is a feature (`Number=Plur`), a tag (`upos=VERB`), a column of the table `labels` (`topic=sport`), words
    (`not,never`, a list or a file), or a SQL condition on `words` and `sentences`. `among` takes the same forms, and
    leaves out all other words. The axes are chosen on `langs`, and measured on every language.
    """
    from icadb.queries.probe_layers import probe_layers
    from icadb.queries.probe_samples import split_samples

    if n < 1:
        raise InputError(f"-n must be at least 1, not {n}.")
    store = open_warehouse(warehouse)
    snapshot = store.snapshot()
    snapshot.require_whole_ingest()
    chosen_layers = choose_layers(layers, store.require_fitted(), "the fit has")

    marker = Labels(store, labels, encoding)
    marks = marker.marks(label)
    if among is not None:
        marks = marks.set(~marker.marks(among).fill_null(False), None)
    found = probe_layers(snapshot, *split_samples(marker.words, marks, langs), n, chosen_layers)
    names = store.sql("SELECT layer, axis, stability, coalesce(label, name) AS name FROM axis_table()")
    return found.join(names, on=["layer", "axis"], how="left", maintain_order="left")
