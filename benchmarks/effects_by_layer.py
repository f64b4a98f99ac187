"""Ablates a random sample of each fit's axes, and prints their mean effects by layer and by language.

    python benchmarks/effects_by_layer.py WAREHOUSE FIT... [--axes 48]

It runs `icadb ablate`, so results are stored and a second call only prints. Intervals are 95%, by bootstrap over axes.
"""

import argparse

import numpy as np
import polars as pl
from timing import print_table

from icadb import Warehouse
from icadb.interventions import ablate


def interval(values):
    values = values.drop_nulls().to_numpy()
    means = np.random.default_rng(0).choice(values, (10_000, len(values))).mean(axis=1)
    low, high = np.quantile(means, [0.025, 0.975])
    return f"{values.mean():.2f} ({low:z.2f} to {high:z.2f})"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("warehouse")
    parser.add_argument("fits", nargs="+")
    parser.add_argument("--axes", type=int, default=48)
    options = parser.parse_args()

    for fit in options.fits:
        store = Warehouse(options.warehouse, fit=fit)
        n_axes = store.sql("SELECT min(n_axes) FROM layers").item()
        axes = (np.random.default_rng(0).permutation(n_axes)[: options.axes] + 1).tolist()
        ablate(store, axes=axes)
        effects = store.sql("FROM axis_effects ORDER BY layer, lang, axis").filter(pl.col("axis").is_in(axes))
        effects = effects.with_columns(excess=pl.col("effect") - pl.col("effect_control"))
        columns = ["effect", "effect_control", "excess", "side_effect"]
        rows = [
            (layer, *(interval(some[name]) for name in columns), some["excess"].median(), (some["excess"] > 0).mean())
            for (layer,), some in effects.filter(pl.col("lang").is_null()).group_by("layer", maintain_order=True)
        ]
        header = ["layer", *columns, "median excess", "share above control"]
        print_table(f"{fit}: {len(axes)} of {n_axes} axes, where each fires", header, rows)
        langs = sorted(store.provenance["langs"])
        rows = [
            (layer, *(interval(some.filter(lang=lang)["excess"]) for lang in langs))
            for (layer,), some in effects.group_by("layer", maintain_order=True)
        ]
        print_table(f"{fit}: effect less control, by language", ["layer", *langs], rows)


if __name__ == "__main__":
    main()
