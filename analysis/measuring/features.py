"""The tag of a treebank that best describes an axis's highest words."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

# Below this score an axis shows no feature.
SHOWN_FROM = 0.3

_FEWEST_WORDS = 10  # a rarer tag is not considered


@dataclass(frozen=True)
class Features:
    """Words with the same language, part of speech and features are one group, which keeps the tables small."""

    names: list[str]  # upos=VERB, Number=Plur, ...
    group: NDArray[Any]  # of each word
    has: NDArray[np.float32]  # groups x names: 1 or 0
    chance: NDArray[np.float32]  # groups x names: the share of the words of the group's language that have it

    @classmethod
    def of(cls, words: pl.DataFrame) -> "Features | None":
        """`words` has lang, upos and feats. None for a corpus without tags."""
        tags = pl.concat_str(pl.lit("upos=") + pl.col("upos"), "feats", separator="|", ignore_nulls=True)
        tagged = words.select("lang", tags=tags)
        groups = tagged.group_by("lang", "tags", maintain_order=True).len().with_row_index("group")
        pairs = groups.with_columns(name=pl.col("tags").str.split("|")).explode("name").filter(pl.col("name") != "")
        pairs = pairs.filter(pl.col("len").sum().over("name") >= _FEWEST_WORDS)
        if pairs.is_empty():
            return None
        names, column = np.unique(pairs["name"].to_numpy(), return_inverse=True)
        has = np.zeros((len(groups), len(names)), np.float32)
        has[pairs["group"].to_numpy(), column] = 1
        chance = np.empty_like(has)
        for lang in groups["lang"].unique():
            rows = (groups["lang"] == lang).to_numpy()
            chance[rows] = np.average(has[rows], axis=0, weights=groups["len"].to_numpy()[rows])
        group = tagged.join(groups, on=["lang", "tags"], maintain_order="left")["group"].to_numpy()
        return cls(names.tolist(), group, has, chance)

    def best(self, tails: NDArray[Any]) -> dict[str, Any]:
        """The columns best_feature and feature_score, for the rows of each axis's highest words.

        The score is 1 if they all have the tag, and 0 if its share is that of their languages, within three errors.
        """
        shares = np.stack([np.bincount(self.group[tail], minlength=len(self.has)) / len(tail) for tail in tails])
        found, expected = shares @ self.has, shares @ self.chance
        # A short tail can consist of a very common tag by luck alone.
        beyond_luck = found - expected > 3 * np.sqrt(np.abs(expected * (1 - expected)) / tails.shape[1])
        scores = beyond_luck * (found - expected) / np.maximum(1 - expected, 1e-3)
        best, score = scores.argmax(1), scores.max(1).clip(0, 1).astype(np.float32)
        names = [self.names[index] if high >= SHOWN_FROM else None for index, high in zip(best, score, strict=True)]
        return {"best_feature": pl.Series(names, dtype=pl.String), "feature_score": score}
