"""What an axis writes: the tokens that it promotes and suppresses."""

from typing import Any

import polars as pl
import torch

from icadb.models.replay import Replayer

OUTPUT_TOKENS = 10

_AXES_A_PRODUCT = 32


def moved_tokens(replayer: Replayer, pooled: pl.DataFrame, state_losses: torch.Tensor) -> pl.DataFrame:
    """The tokens whose logits fall most, and rise most, when the axis is ablated. Logits are linear in the state."""
    tokenizer = replayer.predictor.prompter.tokenizer.hf
    by_axis = pooled.group_by("axis").agg("row").sort("axis")
    rows = []
    for some in by_axis.iter_slices(_AXES_A_PRODUCT):
        means = torch.stack([state_losses[trials].mean(0) for trials in some["row"].to_list()])
        changes = replayer.head.logit_changes(means.to(replayer.predictor.device))[:, : len(tokenizer)]
        changes[:, [token for token in tokenizer.all_special_ids if token < changes.shape[1]]] = 0
        for direction in ("promotes", "suppresses"):
            values, ids = changes.topk(OUTPUT_TOKENS, largest=direction == "promotes")
            for axis, tokens, amounts in zip(some["axis"], ids.tolist(), values.tolist(), strict=True):
                rows += [
                    (axis, direction, rank, _shown_token(tokenizer, token), amount)
                    for rank, (token, amount) in enumerate(zip(tokens, amounts, strict=True), 1)
                ]
    return pl.DataFrame(rows, ["axis", "direction", "rank", "token", "logit_change"], orient="row")


def _shown_token(tokenizer: Any, token: int) -> str:
    """Its text; or, for a blank or a part of a character, its name in the vocabulary."""
    text = tokenizer.decode([token]).strip()
    return str(text if text and "\ufffd" not in text else tokenizer.convert_ids_to_tokens(token))
