"""Turns a sentence into the model's tokens, each with the characters that it came from."""

import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np
import regex
from numpy.typing import NDArray

from icadb.common.errors import InputError
from icadb.common.languages import match_language
from icadb.common.text import Sentence
from icadb.models.checkpoint import Checkpoint, head_kind

_LEADING_BLANKS = regex.compile(r"[\s\p{C}]*")
_WORD_CHARACTER = regex.compile(r"[\p{L}\p{N}\p{M}]")
_NOT_LETTER_OR_DIGIT = regex.compile(r"[^\p{L}\p{N}]")
_GRAPHEME = regex.compile(r"\X")
_LANGUAGE_TOKEN = regex.compile(r"[a-z]{3}_[A-Z][a-z]{3}|[a-z]{2}_[A-Z]{2}")  # NLLB's, mBART's
_PART_OF_A_CHARACTER = "\ufffd"
_SENTENCES_A_CALL = 512


class Tokens(NamedTuple):
    """A sentence's own tokens, without the special ones around them."""

    ids: NDArray[np.int64]
    spans: NDArray[np.int64]  # tokens x (start, end)
    usable: NDArray[np.bool_]  # neither unknown, special nor symbol-only
    aligned: bool  # every token spells the characters that its span points to


class Frame(NamedTuple):
    """The special tokens that the model expects before and after a sentence."""

    prefix: list[int]
    suffix: list[int]


class Tokenizer:
    def __init__(self, checkpoint: Checkpoint) -> None:
        outline = checkpoint.outline()
        self._name = checkpoint.name
        self.hf = tokenizer = checkpoint.tokenizer()
        self._sentencepiece: Any = getattr(tokenizer, "spm_source", None) or getattr(tokenizer, "sp_model", None)
        if not tokenizer.is_fast and self._sentencepiece is None:
            raise InputError(
                f"The tokenizer of {self._name} gives no character offsets, so tokens cannot be matched "
                "to words. Use a model with a fast or a sentencepiece tokenizer."
            )
        self.decoder_only = head_kind(checkpoint.config()) == "causal"
        self.window = _window(outline.config, tokenizer)
        self._vocabulary_size = outline.vocabulary_size
        # A padding token is often added without an embedding. Padding is masked, so any token will do.
        pad_id = int(tokenizer.pad_token_id or 0)
        self.pad_id = pad_id if pad_id < self._vocabulary_size else 0
        self.adapters = list(outline.config.languages) if outline.config.model_type == "xmod" else []
        # Marian's own look-up gives the target side's token where the two sides have separate vocabularies.
        self._slow_tokens = (
            {} if tokenizer.is_fast else {index: token for token, index in tokenizer.get_vocab().items()}
        )
        self._special_ids = set(tokenizer.all_special_ids)
        self._frames: dict[str, Frame] = {}
        self._piece = cache(self._decode)

    def frame(self, lang: str) -> Frame:
        if lang not in self._frames:
            if code := self.language_code(lang):
                self.hf.src_lang = code  # as a keyword of the call, it would be ignored
            bare = self.hf("a", add_special_tokens=False)["input_ids"]
            framed = self.hf("a")["input_ids"]
            start = next(i for i in range(len(framed)) if framed[i : i + len(bare)] == bare)
            prefix = framed[:start]
            if self.decoder_only and not prefix:
                # The first position is an attention sink of huge norm; no word should sit there.
                openers = (self.hf.bos_token_id, self.hf.eos_token_id)
                prefix = [opener for opener in openers if opener is not None][:1]
            suffix = framed[start + len(bare) :]
            for token_id in prefix + suffix:
                self._require_embedding(token_id)
            self.adapter(lang)  # a language without one is refused here, before any work
            self._frames[lang] = Frame(prefix, suffix)
        return self._frames[lang]

    def language_code(self, lang: str) -> str | None:
        """The model's own name for a language, such as `jpn_Jpan`. None where it has no language tokens."""
        if not hasattr(self.hf, "src_lang"):
            return None
        return self._match(lang, list(getattr(self.hf, "lang_code_to_id", None) or self._language_tokens()), "token")

    def adapter(self, lang: str) -> int | None:
        """Which of X-MOD's language adapters reads this language. None for other models."""
        return self.adapters.index(self._match(lang, self.adapters, "adapter")) if self.adapters else None

    def tokenize(self, sentences: Sequence[Sentence]) -> Iterator[Tokens]:
        for first in range(0, len(sentences), _SENTENCES_A_CALL):
            texts = [sentence.text for sentence in sentences[first : first + _SENTENCES_A_CALL]]
            # XLM-R's offsets all slip when its normaliser deletes the first character.
            trimmed = [text[_LEADING_BLANKS.match(text).end() :] for text in texts]
            for text, rest, (ids, spans) in zip(texts, trimmed, self._encode(trimmed), strict=True):
                tokens = self._classify(rest, ids, spans)
                yield tokens._replace(spans=tokens.spans + len(text) - len(rest))

    def _encode(self, texts: list[str]) -> Iterator[tuple[list[int], list[tuple[int, int]]]]:
        if self.hf.is_fast:
            batch = self.hf(
                texts,
                add_special_tokens=False,
                return_offsets_mapping=True,
                split_special_tokens=True,  # a literal </s> is text
                verbose=False,
            )
            yield from zip(batch["input_ids"], batch["offset_mapping"], strict=True)
            return
        for text in texts:
            # M2M100's and Marian's vocabularies are not in sentencepiece's order, so it gives only the pieces.
            encoded = self._sentencepiece.encode(text, return_type="offset_mapping")
            yield self.hf.convert_tokens_to_ids(encoded["pieces"]), encoded["offsets"]

    def _classify(self, text: str, ids: list[int], spans: list[tuple[int, int]]) -> Tokens:
        pieces = [self._piece(token_id) for token_id in ids]
        spans = [_whole_characters(text, piece, *span) for piece, span in zip(pieces, spans, strict=True)]
        usable = [
            bool(piece and _WORD_CHARACTER.search(text, *span)) for piece, span in zip(pieces, spans, strict=True)
        ]
        aligned = all(_spells(text, piece, *span) for piece, span in zip(pieces, spans, strict=True))
        return Tokens(np.array(ids, int), np.array(spans, int).reshape(-1, 2), np.array(usable, bool), aligned)

    def _decode(self, token_id: int) -> str:
        """The token's text, or nothing if it is special, unknown, blank or symbols alone."""
        self._require_embedding(token_id)
        if token_id in self._special_ids:
            return ""
        piece: str
        if self.hf.is_fast:
            piece = self.hf.convert_tokens_to_string([self.hf.convert_ids_to_tokens(token_id)])
        else:
            piece = self._sentencepiece.decode_pieces([self._slow_tokens[token_id]])
        return piece if _WORD_CHARACTER.search(piece) or _PART_OF_A_CHARACTER in piece else ""

    def _require_embedding(self, token_id: int) -> None:
        if token_id >= self._vocabulary_size:
            raise InputError(
                f"The tokenizer of {self._name} gives the token {self.hf.convert_ids_to_tokens(token_id)!r} (number "
                f"{token_id:,}), but the model has embeddings for only {self._vocabulary_size:,} tokens. Save the "
                "model with the tokenizer that it was trained with."
            )

    def _match(self, lang: str, codes: list[str], noun: str) -> str:
        code = match_language(lang, codes)
        if code is None:
            raise InputError(
                f"{self._name} has no language {noun} for {lang!r}. Leave that language out with --langs. "
                f"The model has: {', '.join(sorted(codes))}."
            )
        return code

    def _language_tokens(self) -> list[str]:
        return [token for token in self.hf.get_vocab() if _LANGUAGE_TOKEN.fullmatch(token)]


def _whole_characters(text: str, piece: str, start: int, end: int) -> tuple[int, int]:
    """When a character such as ½ or ﬁ becomes several tokens, sentencepiece puts it in the last one's span alone."""
    cut_short = _letters(piece) not in _letters(text[start:end]) and len(_letters(text[end : end + 1])) > 1
    return start, end + (cut_short or start == end)


def _spells(text: str, piece: str, start: int, end: int) -> bool:
    if _letters(piece) in _letters(text[start:end]):
        return True
    last = _GRAPHEME.match(text, end - 1)  # normalisation may fold a grapheme into its first character's span
    return bool(last) and _letters(piece) in _letters(text[start : last.end()])


@lru_cache(maxsize=1 << 17)
def _letters(text: str) -> str:
    """What no tokenizer's normalisation changes: letters and digits, less case, width and accents."""
    folded = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", text).casefold())
    return str(_NOT_LETTER_OR_DIGIT.sub("", folded))


def _window(config: Any, tokenizer: Any) -> int:
    """How many tokens the model takes at once, special ones included."""
    positions = max(getattr(config, "max_position_embeddings", None) or 0, 0) or 514  # XLNet says -1 for no limit
    if tokenizer.model_max_length <= positions:
        return int(tokenizer.model_max_length)
    return int(positions) - 2  # RoBERTa's family reserves two positions
