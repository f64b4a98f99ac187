"""What `ablate` asks the model at a corpus word: its translation, the word itself, or the next words."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import polars as pl

from icadb.common.errors import InputError
from icadb.common.languages import match_language
from icadb.common.progress import note
from icadb.ingest.new_text import corpus_tag, stored_sentences
from icadb.models.predictor import Predictor, like_lengths
from icadb.models.prompts import Prompter, Question
from icadb.models.word_tokens import Aligned
from icadb.warehouse.arrays import Snapshot

NEXT_WORDS = 3

Targets = Mapping[str, str | None]  # for each language that is measured, the one that it is translated into


class CorpusWord(NamedTuple):
    sentence_id: int
    sentence: Aligned
    place: int  # among the sentence's words

    def tokens(self, first: int = 0, last: int = 0) -> range:
        """From this word's `first` neighbour to its `last`, as far as the sentence goes; -1 is the word before."""
        words = self.sentence.pair_word
        tokens = self.sentence.pair_token[(words >= self.place + first) & (words <= self.place + last)]
        return range(tokens[0], tokens[-1] + 1)


def choose_targets(prompter: Prompter, langs: Sequence[str], corpus_langs: list[str], to: str | None) -> Targets:
    """`to`, or else English, or else the first language of the corpus that the model will translate into."""
    wanted: list[str | None] = [corpus_tag(to, corpus_langs)] if to else [None]
    if prompter.kind == "translation" and not to:
        wanted = [*sorted(corpus_langs, key=lambda lang: match_language("en", [lang]) is None), None]
    targets: dict[str, str | None] = {}
    refusal = InputError(f"There is nothing to translate into {to}: the text is in that language. Name another.")
    for lang in langs:
        for target in (target for target in wanted if target != lang):
            try:
                prompter.prompt([], lang, target)
            except InputError as error:
                refusal = error if lang == "en" or "en" not in langs else refusal
            else:
                targets[lang] = target
                break
    if not targets:
        raise refusal
    if prompter.kind == "translation":
        pairs = ", ".join(f"{lang} into {target}" if target else lang for lang, target in targets.items())
        left_out = [lang for lang in langs if lang not in targets]
        note(f"Translating {pairs}." + (f" Leaving out {', '.join(left_out)}." if left_out else ""))
    return targets


def corpus_words(stored: Snapshot, prompter: Prompter, trials: pl.DataFrame) -> list[CorpusWord]:
    ids = trials["sentence_id"].unique().sort().to_list()
    sentences = {
        i: aligned for i, (_, aligned) in zip(ids, stored_sentences(stored, ids, prompter.tokenizer), strict=True)
    }
    return [
        CorpusWord(i, sentences[i], sentences[i].positions.tolist().index(position))
        for i, position in trials.select("sentence_id", "position").rows()
    ]


def ask(
    stored: Snapshot, predictor: Predictor, words: Sequence[CorpusWord], targets: Targets, batch_tokens: int
) -> list[Question]:
    prompter = predictor.prompter
    if prompter.kind == "translation":
        sentences = {word.sentence_id: word.sentence for word in words}
        translations = _translations(stored, predictor, sentences, targets, batch_tokens)
        return [translations[word.sentence_id] for word in words]
    questions = []
    for word in words:
        ids, lang = word.sentence.tokens.ids.tolist(), word.sentence.lang
        if prompter.kind == "masked":
            questions.append(prompter.masked(prompter.prompt(ids, lang, None), word.tokens()))
        else:
            given = word.tokens().stop
            following = ids[given : word.tokens(0, NEXT_WORDS).stop]
            questions.append(prompter.written(prompter.prompt(ids[:given], lang, None), following))
    return questions


def _translations(
    stored: Snapshot, predictor: Predictor, sentences: dict[int, Aligned], targets: Targets, batch_tokens: int
) -> dict[int, Question]:
    """The corpus's own translation where it has one, and otherwise the unedited model's."""
    prompter, corpus = predictor.prompter, stored.sentences()
    prompts = {i: prompter.prompt(one.tokens.ids.tolist(), one.lang, targets[one.lang]) for i, one in sentences.items()}
    lines = {i: (targets[one.lang], corpus["line"][i]) for i, one in sentences.items()}
    references = {}
    if stored.dataset.provenance["parallel"]:
        found = corpus.filter(pl.col("line").is_in([line for _, line in lines.values()]))
        references = {(lang, line): text for lang, line, text in found.select("lang", "line", "text").rows()}
    outputs = {i: prompter.translation_ids(references[line]) for i, line in lines.items() if line in references}
    rest = [i for i in prompts if i not in outputs and len(prompts[i].ids) <= prompter.tokenizer.window]
    for indices in like_lengths([len(prompts[i].ids) for i in rest], batch_tokens // 2):
        written = predictor.write(predictor.prompt_batch([prompts[rest[index]] for index in indices]))
        outputs.update(zip((rest[index] for index in indices), written, strict=True))
    return {i: prompter.written(prompt, outputs.get(i, [])) for i, prompt in prompts.items()}
