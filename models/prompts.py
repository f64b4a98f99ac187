"""Puts a text's tokens into the form that the model answers, and says where an answer is read."""

from collections.abc import Sequence
from typing import NamedTuple

from icadb.common.errors import InputError
from icadb.common.languages import find_language_tag, language_tag, match_language
from icadb.models.checkpoint import Checkpoint, head_kind
from icadb.models.encoder import load_tokenizer

_T5_TARGETS = {"de": "German", "fr": "French", "ro": "Romanian"}


class Prompt(NamedTuple):
    ids: list[int]  # what the stack reads
    text: range  # the places of the text's own tokens, among special tokens and a task prefix
    opening: list[int]  # what a translation's decoder starts from


class Question(NamedTuple):
    """How likely is `answer`? Its token i is predicted at `places[i]`."""

    prompt: Prompt
    decoder_ids: list[int]
    places: list[int]
    answer: list[int]


class Prompter:
    def __init__(self, checkpoint: Checkpoint) -> None:
        self._name = checkpoint.name
        self._config = checkpoint.config()
        self.kind = head_kind(self._config)
        self.tokenizer = load_tokenizer(checkpoint)

    def prompt(self, ids: Sequence[int], lang: str, to: str | None) -> Prompt:
        prefix, suffix = self.tokenizer.frame(lang)
        opening: list[int] = []
        if self.kind == "translation":
            task, opening = self._direction(lang, to and language_tag(to))
            prefix = [*prefix, *task]
        elif to is not None:
            raise InputError(f"{self._name} is a {self.kind} language model and does not translate. Leave out --to.")
        elif self.kind == "causal":
            suffix = []
        return Prompt([*prefix, *ids, *suffix], range(len(prefix), len(prefix) + len(ids)), opening)

    def fits(self, question: Question) -> bool:
        return max(len(question.prompt.ids), len(question.decoder_ids)) <= self.tokenizer.window

    def mask_id(self) -> int:
        if self.tokenizer.hf.mask_token_id is None:
            raise InputError(f"The tokenizer of {self._name} has no mask token. Use a masked language model.")
        return int(self.tokenizer.hf.mask_token_id)

    def masked(self, prompt: Prompt, tokens: Sequence[int]) -> Question:
        """Hide these tokens of the text, and ask for them."""
        places = [prompt.text[token] for token in tokens]
        ids = [self.mask_id() if place in places else token for place, token in enumerate(prompt.ids)]
        return Question(prompt._replace(ids=ids), [], places, [prompt.ids[place] for place in places])

    def written(self, prompt: Prompt, output: Sequence[int], first: int = 0) -> Question:
        """Ask for the translation or continuation `output` from its token `first` on, given the earlier ones."""
        given = [*(prompt.opening if self.kind == "translation" else prompt.ids), *output[:-1]]
        places = list(range(len(given) - len(output) + first, len(given)))
        if self.kind == "translation":
            return Question(prompt, given, places, list(output[first:]))
        return Question(Prompt(given, range(prompt.text.start, len(given)), []), [], places, list(output[first:]))

    def translation_ids(self, text: str) -> list[int]:
        """A reference translation, as the decoder would write it."""
        hf = self.tokenizer.hf
        if hasattr(hf, "tgt_lang"):
            hf.tgt_lang = hf.src_lang  # it must be set, but only chooses special tokens
        encoded = hf(text_target=text, add_special_tokens=False, split_special_tokens=True, verbose=False)
        return [*encoded["input_ids"], hf.eos_token_id]

    def _direction(self, lang: str, to: str | None) -> tuple[list[int], list[int]]:
        """The tokens that ask for a translation into `to`: those before the text, and the decoder's first."""
        hf = self.tokenizer.hf
        start = getattr(self._config, "decoder_start_token_id", None)
        if self.tokenizer.language_code(lang) is not None:
            if to is None:
                raise InputError(f"{self._name} translates into many languages. Name one with --to.")
            try:
                prefix, suffix = self.tokenizer.frame(to)
            except InputError as error:
                raise InputError(f"{self._name} has no language token for {to!r}. Give --to another.") from error
            language = next(token for token in (*prefix, *suffix) if token != hf.eos_token_id)
            first_mbart = self._config.model_type == "mbart" and not prefix
            return [], [language] if first_mbart else [hf.eos_token_id if start is None else start, language]

        opening = [hf.pad_token_id if start is None else start, *self.tokenizer.frame(lang).prefix]
        if self._config.model_type == "t5":
            self._require_source(lang, "en")
            task = f"translate English to {_T5_TARGETS[self._target(to, list(_T5_TARGETS))]}:"
            return hf(task, add_special_tokens=False)["input_ids"], opening
        self._require_source(lang, getattr(hf, "source_lang", None))
        if codes := [code.strip("><") for code in getattr(hf, "supported_language_codes", ())]:  # Marian's >>fra<<
            return [hf.convert_tokens_to_ids(f">>{self._target(to, codes)}<<")], opening
        if to is not None:
            only_target = getattr(hf, "target_lang", None)
            if not only_target:
                raise InputError(f"{self._name} cannot be told a language to write. Leave out --to.")
            self._target(to, [only_target])
        return [], opening

    def _require_source(self, lang: str, source: str | None) -> None:
        """A source that is no one language, such as Marian's `mul` or `ROMANCE`, lets any pass."""
        tag = find_language_tag(source) if source else None
        if tag and len(tag) == 2 and match_language(lang, [tag]) is None:
            raise InputError(f"{self._name} translates only from {tag}, not from {lang}.")

    def _target(self, to: str | None, codes: list[str]) -> str:
        code = to and match_language(to, codes)
        if not code:
            cause = f"does not translate into {to}" if to else "needs a language to translate into"
            raise InputError(f"{self._name} {cause}. Give --to one of: {', '.join(sorted(codes))}.")
        return code
