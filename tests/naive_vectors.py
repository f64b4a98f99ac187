"""Word vectors the slow way: one sentence at a time, through the whole model, sharing no code with icadb."""

import unicodedata

import numpy as np
import torch
import transformers as tf
from tiny_models import ADAPTERS

SOURCE_CODES = {
    tf.NllbTokenizer: {"de": "deu_Latn", "en": "eng_Latn", "fr": "fra_Latn", "ja": "jpn_Jpan", "ru": "rus_Cyrl"},
    tf.MBartTokenizer: {"de": "de_DE", "en": "en_XX", "fr": "fr_XX", "ja": "ja_XX", "ru": "ru_RU"},
}


def _wordlike(text):
    return any(unicodedata.category(character)[0] in "LNM" for character in text)


def _tokens(tokenizer, text, lang):
    """(ids, spans), special tokens included."""
    if hasattr(tokenizer, "src_lang"):
        tokenizer.src_lang = SOURCE_CODES.get(type(tokenizer), {}).get(lang, lang)
    blanks = next((i for i, c in enumerate(text) if unicodedata.category(c)[0] not in "CZ"), len(text))
    encoded = tokenizer(text[blanks:], return_offsets_mapping=tokenizer.is_fast, split_special_tokens=True)
    ids = encoded["input_ids"]
    if isinstance(tokenizer, tf.MarianTokenizer):
        return ids, [*_spans_by_normalising(tokenizer.spm_source, text, blanks), (0, 0)]
    if not tokenizer.is_fast:
        return ids, [(0, 0), *_spans_by_normalising(tokenizer.sp_model, text, blanks), (0, 0)]
    spans = [(start + blanks, end + blanks) for start, end in encoded["offset_mapping"]]
    if isinstance(tokenizer, tf.GPT2Tokenizer | tf.LlamaTokenizer) and ids[:1] != [tokenizer.bos_token_id]:
        return [tokenizer.bos_token_id, *ids], [(0, 0), *spans]
    return ids, spans


def _spans_by_normalising(processor, text, first):
    """Find where each normalised character came from by normalising ever longer prefixes."""
    origins = []
    for end in range(first + 1, len(text) + 1):
        length = len(processor.normalize(text[first:end]).replace("▁", ""))
        origins = origins[:length] + [end - 1] * (length - len(origins))
    spans, used = [], 0
    for piece in processor.encode(text[first:], out_type=str):
        own = origins[used : used + len(piece.replace("▁", ""))]
        spans.append((own[0], own[-1] + 1) if own else (0, 0))
        used += len(own)
    return spans


def hidden_states(model, ids, lang=None):
    """layers x tokens x width."""
    stack = model.get_encoder() if model.config.is_encoder_decoder else model.base_model
    if isinstance(model, tf.XmodForMaskedLM):
        model.set_default_language(ADAPTERS[lang])
    with torch.no_grad():
        tokens = torch.tensor([ids])
        output = stack(input_ids=tokens, attention_mask=torch.ones_like(tokens), output_hidden_states=True)
        return torch.cat(output.hidden_states).numpy()


def tokens_of_words(tokenizer, text, lang, word_spans):
    """The sentence's ids, and for each word the positions of the tokens that count for it."""
    ids, spans = _tokens(tokenizer, text, lang)
    pieces = [tokenizer.decode([token]) for token in ids]
    counts = [
        token not in tokenizer.all_special_ids
        and _wordlike(text[start:end])
        and (_wordlike(piece) or "\ufffd" in piece)
        for token, piece, (start, end) in zip(ids, pieces, spans, strict=True)
    ]
    return ids, [
        [i for i, (start, end) in enumerate(spans) if counts[i] and start < word_end and end > word_start]
        for word_start, word_end in word_spans
    ]


def assert_vectors_match(warehouse, model, tokenizer, tolerance=1e-4):
    from icadb.queries import embedding_matrix

    layers = warehouse.provenance["layers"]
    stored = np.stack([embedding_matrix(warehouse, layer) for layer in layers])
    words = warehouse.sql("FROM words JOIN sentences USING (sentence_id, lang) ORDER BY sentence_id, position")
    assert len(words)
    for (text, lang, _), group in words.group_by("text", "lang", "sentence_id"):
        spans = group.select("char_start", "char_end").rows()
        assert [text[start:end] for start, end in spans] == group["word"].to_list()
        ids, members = tokens_of_words(tokenizer, text, lang, spans)
        assert [len(tokens) for tokens in members] == group["n_tokens"].to_list(), ascii(text)
        shared = [any(sum(token in other for other in members) > 1 for token in tokens) for tokens in members]
        assert shared == group["shares_token"].to_list(), ascii(text)
        states = hidden_states(model, ids, lang)[layers]
        expected = np.stack([states[:, tokens].mean(1) for tokens in members], axis=1)
        np.testing.assert_allclose(stored[:, group["word_id"]], expected, atol=tolerance, rtol=tolerance)
