"""A user's text as a prompt, with its masks and the tokens of each of its words."""

import re
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from icadb.common.errors import InputError
from icadb.common.spelling import spelling_of
from icadb.common.text import Word
from icadb.ingest.new_text import read_sentence
from icadb.models.prompts import Prompt, Prompter
from icadb.warehouse.arrays import Snapshot

MASK = re.compile(r"\[mask\]|<mask>|_{3,}", re.IGNORECASE)


class Text(NamedTuple):
    string: str
    prompt: Prompt
    spans: NDArray[np.int64]  # for each of the text's own tokens: its first character, and one past its last
    words: list[Word]  # a mask counts as one
    masks: list[Word]

    def tokens_of(self, word: Word) -> list[int]:
        return np.flatnonzero((self.spans[:, 0] < word.end) & (self.spans[:, 1] > word.start)).tolist()

    def places_of(self, word: Word) -> list[int]:
        return [self.prompt.text[token] for token in self.tokens_of(word)]

    def spelt(self, word: Word) -> str:
        return self.string[word.start : word.end]

    def find(self, wanted: str) -> list[Word]:
        if MASK.fullmatch(wanted):
            return self.masks
        return [word for word in self.words if spelling_of(self.spelt(word)) == spelling_of(wanted)]

    def continued(self, string: str, token_ends: list[int], words: list[Word]) -> "Text":
        """With a continuation, given in its own characters, as further sources. The prompt's ids stay."""
        shift = len(self.string)
        spans = np.array([[0, *token_ends][:-1], token_ends], int).T + shift
        return Text(
            self.string + string,
            self.prompt._replace(text=range(self.prompt.text.start, self.prompt.text.stop + len(spans))),
            np.concatenate([self.spans, spans]),
            [*self.words, *(Word(word.start + shift, word.end + shift) for word in words)],
            [],
        )

    def with_mask_of(self, n_tokens: int) -> "Text":
        """The text with its only mask repeated, to hold a word of several tokens."""
        [token], ids, text = self.tokens_of(self.masks[0]), self.prompt.ids, self.prompt.text
        widened = [*ids[: text[token]], *[ids[text[token]]] * n_tokens, *ids[text[token] + 1 :]]
        prompt = self.prompt._replace(ids=widened, text=range(text.start, text.stop + n_tokens - 1))
        return self._replace(prompt=prompt, spans=np.insert(self.spans, [token] * (n_tokens - 1), self.spans[token], 0))


def read_text(stored: Snapshot, prompter: Prompter, string: str, lang: str, to: str | None) -> Text:
    sentence, aligned = read_sentence(stored, string, lang, prompter.tokenizer)
    ids, spans, words = aligned.tokens.ids.tolist(), aligned.tokens.spans, aligned.words
    masks = [Word(*found.span()) for found in MASK.finditer(string)] if prompter.kind == "masked" else []
    if masks:
        ids, spans = _around_masks(prompter, string, masks)
        words = sorted([*masks, *(word for word in words if not any(_overlap(word, mask) for mask in masks))])
    prompt = prompter.prompt(ids, sentence.lang, to)
    room = prompter.tokenizer.window - (prompter.kind == "causal")
    if len(prompt.ids) > room:
        raise InputError(f"The text has {len(prompt.ids):,} tokens, and the model takes {room:,}. Shorten it.")
    return Text(string, prompt, spans, words, masks)


def _overlap(word: Word, other: Word) -> bool:
    return word.start < other.end and other.start < word.end


def _around_masks(prompter: Prompter, string: str, masks: list[Word]) -> tuple[list[int], NDArray[np.int64]]:
    """Tokenize each stretch between masks by itself, as Hugging Face's tokenizers do."""
    ids: list[int] = []
    spans: list[tuple[int, int]] = []
    for start, mask in zip([0, *(mask.end for mask in masks)], [*masks, None], strict=True):
        stretch = string[start : mask.start if mask else None].rstrip()
        encoded = prompter.tokenizer.hf(
            stretch, add_special_tokens=False, return_offsets_mapping=True, split_special_tokens=True, verbose=False
        )
        ids += encoded["input_ids"]
        spans += [(start + first, start + last) for first, last in encoded["offset_mapping"]]
        if mask:
            ids.append(prompter.mask_id())
            spans.append((mask.start, mask.end))
    return ids, np.array(spans)
