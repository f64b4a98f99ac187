"""How many neighbouring words a word needs to keep its score."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import count

import numpy as np
import torch

from icadb.interventions.questions import CorpusWord
from icadb.lens.lens import Lens, Matrix
from icadb.models.predictor import like_lengths
from icadb.models.prompts import Prompt, Question
from icadb.models.replay import Replayer

KEPT_SHARE = 0.5


class _SiteReached(Exception):
    """Ends a forward pass early."""


def needed_context(
    replayer: Replayer,
    lens: Lens,
    words: Sequence[CorpusWord],
    axes: Sequence[int],
    scores: Sequence[float],
    batch_tokens: int,
) -> list[int]:
    """For each word, the fewest of 0, 1, 2, 4, 8, ... neighbours a side with which it keeps half of its score."""
    needed: dict[int, int] = {}
    for step in count():
        width = 2**step // 2
        todo = [index for index in range(len(words)) if index not in needed]
        if not todo:
            break
        vectors = _vectors(replayer, lens.layer, [words[index] for index in todo], width, batch_tokens)
        for index, found in zip(todo, lens.scores(vectors), strict=True):
            whole_sentence = words[index].tokens(-width, width) == words[index].tokens(-2 * width - 1, 2 * width + 1)
            if whole_sentence or found[axes[index] - 1] >= KEPT_SHARE * scores[index]:
                needed[index] = width
    return [needed[index] for index in range(len(words))]


def _vectors(replayer: Replayer, layer: int, words: list[CorpusWord], width: int, batch_tokens: int) -> Matrix:
    """Each word's vector when the model reads only `width` words on each side, framed as at ingest."""
    predictor, questions = replayer.predictor, []
    for word in words:
        sentence, shown = word.sentence, word.tokens(-width, width)
        prefix, suffix = predictor.prompter.tokenizer.frame(sentence.lang)
        ids = [*prefix, *sentence.tokens.ids[shown.start : shown.stop].tolist(), *suffix]
        places = sentence.pair_token[sentence.pair_word == word.place] - shown.start + len(prefix)
        questions.append(Question(Prompt(ids, range(0), []), [], places.tolist(), []))

    found: list[torch.Tensor] = []

    def stop(states: torch.Tensor) -> None:
        found.append(states)
        raise _SiteReached

    vectors = np.empty((len(words), predictor.stack.width), np.float32)
    for indices in like_lengths([len(question.prompt.ids) for question in questions], batch_tokens):
        batch = predictor.batch([questions[index] for index in indices])
        with predictor.stack.at(layer, stop), predictor.running(replayer.bfloat16), suppress(_SiteReached):
            predictor.stack.run(batch.inputs["input_ids"], batch.inputs["attention_mask"])
        sums = batch.by_question(found.pop()[batch.rows, batch.places].float())
        vectors[indices] = (sums / batch.rows.bincount()[:, None]).cpu().numpy()
    return vectors
