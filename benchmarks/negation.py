"""Does ablating T5-small's negation axis take the negation out of its translations of unseen sentences?

    icadb ingest en=newstest2019-src.eng.txt --model google-t5/t5-small -w t5 && icadb ica -w t5
    python benchmarks/negation.py t5 flores200_dataset/devtest/eng_Latn.devtest [--layer 3] [--lineage]

A sentence counts if it has `not`, `n't` or `cannot`, and its unedited translation has a word of negation. The negation
is removed if the edited translation has no such word at all. Sentences with no negation show the side effect.
"""

import argparse
import re
from pathlib import Path

import polars as pl
from scipy.stats import binomtest

from icadb.interventions import steer

NOT = r"(?i)\b(not|cannot)\b|n['’]t\b"
ANY_ENGLISH = NOT + r"|\b(no|never|none|nor|neither|nobody|nothing|nowhere)\b"
NEGATION = {
    "de": r"(?i)\b(nicht|nichts|kein\w*|nie|niemals|niemand\w*|nirgend\w*|weder)\b",
    "fr": r"(?i)\b(ne|pas|non|jamais|aucune?|rien|ni)\b|\bn['’]",
}


def share(hits):
    low, high = binomtest(hits.sum(), len(hits)).proportion_ci(method="wilson")
    return f"{hits.sum()} of {len(hits)}, {hits.mean():.0%} ({low:.0%}-{high:.0%})"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("warehouse")
    parser.add_argument("files", nargs="+", type=Path, help="English sentences that were not fitted")
    parser.add_argument("--layer", type=int, default=3)
    parser.add_argument("--lineage", action="store_true")
    parser.add_argument("--plain", type=int, default=40, help="how many sentences without negation to translate")
    parser.add_argument("--show", action="store_true", help="print the translations that stay negated")
    options = parser.parse_args()

    lines = [line for file in options.files for line in file.read_text(encoding="utf-8").splitlines()]
    negated = [line for line in lines if re.search(NOT, line)]
    plain = [line for line in lines if not re.search(ANY_ENGLISH, line)][: options.plain]
    for to, negation in NEGATION.items():
        found = steer(
            options.warehouse, negated + plain, "en", options.layer, ablate="not", to=to, lineage=options.lineage
        )
        counted = found.head(len(negated)).filter(pl.col("original").str.contains(negation))
        only_not = counted.filter(pl.col("text").str.count_matches(ANY_ENGLISH) == 1)
        print(f"{to}: {found['edit'][0]}")
        for title, rows in (("all", counted), ("one negation", only_not)):
            for column in ("edited", "control"):
                print(f"  negation removed, {title}, {column}: {share(~rows[column].str.contains(negation))}")
        for column in ("edited", "control") if plain else ():
            others = found.tail(len(plain))
            print(f"  no negation and unchanged, {column}: {share(others[column] == others['original'])}")
        if options.show:
            for text, edited in counted.filter(pl.col("edited").str.contains(negation)).select("text", "edited").rows():
                print(f"    {text}\n      {edited}")


if __name__ == "__main__":
    main()
