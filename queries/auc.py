"""The area under the ROC curve: the chance that a marked word scores higher than a contrasting one."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

_NORMAL_975 = 1.96


class Auc(NamedTuple):
    value: float
    by_line: NDArray[np.float64]  # each line's share of the estimate's error; they sum to zero

    @classmethod
    def of(cls, scores: NDArray[Any], marks: NDArray[np.bool_], lines: NDArray[Any], n_lines: int) -> "Auc":
        """Ties count half. The errors are DeLong's, summed by line because a line's words are not independent."""
        marked, others = scores[marks], scores[~marks]
        wins, losses = _share_below(marked, others), 1 - _share_below(others, marked)
        value = float(wins.mean())
        by_line = np.bincount(lines[marks], (wins - value) / len(wins), n_lines)
        return cls(value, np.asarray(by_line + np.bincount(lines[~marks], (losses - value) / len(losses), n_lines)))

    @classmethod
    def mean(cls, aucs: Sequence["Auc"]) -> "Auc":
        """A line's errors are added across languages, since its translations err together."""
        return cls(float(np.mean([auc.value for auc in aucs])), np.mean([auc.by_line for auc in aucs], axis=0))

    def interval(self) -> tuple[float, float] | tuple[None, None]:
        """95%, made on the logit scale to stay within 0 and 1. A perfect separation leaves no error to measure."""
        if not 0 < self.value < 1:
            return None, None
        margin = _NORMAL_975 * np.linalg.norm(self.by_line) / (self.value * (1 - self.value))
        logit = np.log(self.value / (1 - self.value))
        return float(1 / (1 + np.exp(margin - logit))), float(1 / (1 + np.exp(-margin - logit)))


def row_aucs(scores: NDArray[Any], marks: NDArray[np.bool_]) -> NDArray[np.float64]:
    """The AUC of each row, from its rank sum. Ties fall either way, so the columns must be in random order."""
    n_marked, n_others = marks.sum(), (~marks).sum()
    rank_sums = marks[scores.argsort(axis=1)] @ np.arange(len(marks), dtype=np.float64)
    return np.asarray((rank_sums - n_marked * (n_marked - 1) / 2) / (n_marked * n_others))


def _share_below(values: NDArray[Any], others: NDArray[Any]) -> NDArray[np.float64]:
    ordered = np.sort(others)
    return (ordered.searchsorted(values, "left") + ordered.searchsorted(values, "right")) / (2 * len(others))
