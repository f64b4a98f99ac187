"""`icadb ablate` against plain loops of hooks, on the same trials and at the same precision.

    python benchmarks/ablate.py WAREHOUSE [--layer 8] [--axes 96] [--plain-axes 6]

The plain loops are slow, so they run an even sample of the axes, and times are compared per trial. Nothing is stored.
"""

import argparse
import time
from itertools import groupby

import numpy as np
import polars as pl
import torch

from icadb import Warehouse
from icadb.common.progress import no_progress
from icadb.ingest.new_text import ingested_model
from icadb.interventions.effects import Ablation, ablations_and_controls
from icadb.interventions.losses import measure_losses
from icadb.interventions.questions import ask, choose_targets, corpus_words
from icadb.interventions.trials import choose_trials, usable_words
from icadb.models.prompts import Prompter


def plain_loop(predictor, trials, batched, bfloat16):
    """The whole model and all its logits for each trial, or for each axis's trials as one batch.

    It gets its best: icadb's own kernels, weights cast beforehand, and each unedited pass run only once.
    """
    lens, unedited, losses = trials[0].edit.lens, {}, [0.0] * len(trials)
    mean = torch.tensor(lens.mean, dtype=torch.float32)
    order = sorted(range(len(trials)), key=lambda i: (trials[i].edit.axis, trials[i].control is None))
    for _, group in groupby(order, lambda i: (trials[i].edit.axis, trials[i].control is None) if batched else i):
        indices = list(group)
        chosen = [trials[index] for index in indices]
        if new := {repr(one.question): one.question for one in chosen if repr(one.question) not in unedited}:
            found = predictor.log_probabilities(predictor.batch(list(new.values())), bfloat16)
            unedited.update(zip(new, found.tolist(), strict=True))
        batch = predictor.batch([one.question for one in chosen])
        reading = torch.tensor(lens.unmixing[chosen[0].edit.axis - 1])
        directions = torch.tensor(
            np.array([one.edit.direction if one.control is None else one.control for one in chosen])
        )

        def hook(states, reading=reading, directions=directions, text=batch.text):
            return states + (((states - mean) * reading).sum(-1) * text)[..., None] * directions[:, None]

        with predictor.stack.at(lens.layer, hook):
            edited = predictor.log_probabilities(batch, bfloat16).tolist()
        for index, one, likelihood in zip(indices, chosen, edited, strict=True):
            losses[index] = unedited[repr(one.question)] - likelihood
    return torch.tensor(losses)


def timed(function, *arguments):
    wall, cpu = time.perf_counter(), time.process_time()
    result = function(*arguments)
    return result, np.array([time.perf_counter() - wall, time.process_time() - cpu])


@torch.no_grad()
def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("warehouse")
    parser.add_argument("--layer", type=int, default=8)
    parser.add_argument("--axes", type=int, default=96)
    parser.add_argument("--plain-axes", type=int, default=6)
    parser.add_argument("--to")
    options = parser.parse_args()

    store = Warehouse(options.warehouse)
    stored, langs, precision = store.snapshot(), store.provenance["langs"], store.provenance["precision"]
    lens, checkpoint = store.lens(options.layer), ingested_model(store.provenance)
    prompter = Prompter(checkpoint)
    targets = choose_targets(prompter, langs, langs, options.to)
    axes = np.unique(np.linspace(1, lens.n_axes, options.axes).astype(int)).tolist()
    words = usable_words(stored, list(targets), prompter.tokenizer.window, prompter.kind == "causal")
    rows = choose_trials(stored, words, lens, axes, 3)
    job = Ablation(stored, checkpoint, targets, "cpu", precision).within(None, no_progress)
    replayer, batch_tokens = job.replayer(), job.batch_tokens
    predictor = replayer.predictor
    _, seconds = timed(job.measure, options.layer, rows, no_progress)
    ours = seconds / (len(rows) + (~rows["quiet"]).sum())
    print(
        f"{len(axes)} axes in {precision}; all {lens.n_axes} would take {seconds[0] * lens.n_axes / len(axes):.0f} s."
    )

    step = max(len(axes) // options.plain_axes, 1)
    rows = rows.filter(pl.col("axis").is_in(axes[step // 2 :: step])).with_row_index("number")
    questions = ask(stored, predictor, corpus_words(stored, prompter, rows), targets, batch_tokens)
    trials = ablations_and_controls(lens, rows, questions)
    results = {"icadb, with outputs and context": (measure_losses(replayer, trials, batch_tokens).nats, ours)}
    plain_loop(predictor, trials[:1], False, replayer.bfloat16)  # casts the head
    for name, batched in (("hooks, a sentence at a time", False), ("hooks, an axis at a time", True)):
        losses, seconds = timed(plain_loop, predictor, trials, batched, replayer.bfloat16)
        results[name] = losses, seconds / len(trials)
    checked = slice(None, None, 3)
    exact = plain_loop(predictor, trials[checked], False, False)

    print(f"{'':<34}{'ms a trial':>12}{'ratio':>8}{'CPU ms':>10}{'ratio':>8}   RMS nats from float32 hooks")
    for name, (losses, each) in results.items():
        error = (losses[checked] - exact).square().mean().sqrt()
        wall, cpu = (f"{1000 * each[i]:.1f}{each[i] / ours[i]:>8.1f}" for i in (0, 1))
        print(f"{name:<34}{wall:>20}{cpu:>18}   {error:.3f}")


if __name__ == "__main__":
    main()
