"""Builds a warehouse without a model: the word vectors are a known mixture of known sources."""

import numpy as np
import polars as pl

from icadb.analysis import ica
from icadb.ingest.word_table import numbered_by_spelling
from icadb.warehouse import Warehouse
from icadb.warehouse.draft import Draft
from icadb.warehouse.embedding_files import write_embeddings
from icadb.warehouse.writer import writing

ALPHABETS = {
    "en": "abcdefghijklm",
    "fr": "nopqrstuvwxyé",
    "ru": "абвгдежзиклмн",
    "ja": "あいうえおかきくけこさしす",
    "ar": "ابتثجحخدذرزسش",
}
N_CONCEPTS, N_PLANTED, WORDS_A_LINE = 300, 10, 12
SUFFIXES = [letter * 3 for letter in "αβγδεζηθικ"]
DIMENSION = 16


def planted_corpus(langs=("en", "fr", "ru"), n_lines=400, shuffled=(), decorate=None, orders=None):
    """Each line says the same concepts in every language. A few words carry a suffix, at random.

    `orders` gives, for a language, which of the others' lines (from 0) each of its own translates.
    """
    random = np.random.default_rng(0)
    lines = random.integers(N_CONCEPTS, size=(n_lines, WORDS_A_LINE))
    sentences, words = [], []
    for lang in sorted(langs):
        lexicon = ["".join(random.choice(list(ALPHABETS[lang]), 6)) for _ in range(N_CONCEPTS)]
        numbers = np.random.default_rng(len(sentences)).permutation(n_lines) if lang in shuffled else range(n_lines)
        for line, source_line in enumerate((orders or {}).get(lang, numbers), 1):
            text = ""
            for position, concept in enumerate(random.permutation(lines[source_line]), 1):
                suffix = random.integers(100)
                word = lexicon[concept] + (SUFFIXES[suffix] if suffix < N_PLANTED else "")
                word = decorate(word) if decorate else word
                span = (len(text), len(text) + len(word))
                words.append((len(sentences), lang, position, word, *span, concept, suffix, source_line))
                text += word + " "
            sentences.append((len(sentences), lang, line, text.strip(), 0))
    names = ["sentence_id", "lang", "position", "word", "char_start", "char_end", "concept", "suffix", "source_line"]
    words = pl.DataFrame(words, names, orient="row").with_columns(
        n_tokens=1, shares_token=False, lemma=None, feats=None
    )
    words = words.with_columns(upos=pl.when(pl.col("concept") < 3).then(pl.lit("NOUN")).otherwise(pl.lit("X")))
    sentences = pl.DataFrame(sentences, ["sentence_id", "lang", "line", "text", "shard"], orient="row")
    return sentences, numbered_by_spelling(words)


def planted_sources(words, layer):
    """{name: values}. Layer 1 has 9 sources of form and 1 of meaning, layer 2 five of each, layer 3 the reverse."""
    n_meanings = {1: 1, 2: 5}.get(layer, 9)
    marks = {f"meaning {k}": words["concept"] // 3 == k for k in range(n_meanings)}
    marks |= {f"form {k}": words["suffix"] == k for k in range(N_PLANTED - n_meanings)}
    marks |= {
        "language": words["lang"] == words["lang"].max(),
        "position": words["position"] == 1,
        "narrow": words["source_line"] < 4,
    }
    random = np.random.default_rng(layer)
    sources = {name: mark.to_numpy() + 0.03 * random.standard_normal(len(words)) for name, mark in marks.items()}
    return sources | {f"mixed {k}": 0.1 * random.laplace(size=len(words)) for k in range(DIMENSION - len(sources))}


def true_links(words):
    """Each pair of words once that say the same concept in the same line, in two languages."""
    line = pl.col("sentence_id").rank("dense").over("lang")
    ends = words.select("word_id", "lang", "concept", "source_line", line=line)
    pairs = ends.join(ends, on=["concept", "source_line", "line"]).filter(pl.col("lang") < pl.col("lang_right"))
    return pairs.select("word_id", other_word_id="word_id_right").sort(pl.all())


def planted_warehouse(
    path, layers=(1, 2, 3), parallel=True, noise=False, fit=True, model="planted", vectors_of=None, **corpus
):
    """`corpus` goes to planted_corpus. `vectors_of(words)` replaces the mixture of planted sources.

    That mixture tells few concepts apart, so its words are given their true links.
    """
    sentences, words = planted_corpus(**corpus)
    langs = sorted(set(sentences["lang"]))
    vectors = {}
    for layer in layers:
        random = np.random.default_rng([layer, *model.encode()])
        sources = np.column_stack(list(planted_sources(words, layer).values()))
        sources = random.standard_normal((len(words), 80)) if noise else sources
        vectors[layer] = (sources @ random.standard_normal((sources.shape[1],) * 2) + 1).astype(np.float32)
        if vectors_of:
            vectors[layer] = vectors_of(words).astype(np.float32)
    provenance = {
        "model": model,
        "model_is_local": False,
        "revision": model,
        "corpus": "planted",
        "corpus_digest": "none",
        "vectors_id": model,
        "langs": langs,
        "layers": list(layers),
        "depth": max(layers),
        "dimension": vectors[layers[0]].shape[1],
        "parallel": parallel and len(langs) > 1,
        "precision": "fp32",
        "device": "cpu",
        "n_sentences": len(sentences),
        "n_words": len(words),
        "dropped_words": dict.fromkeys(langs, 0),
        "n_shards": 2,
        "versions": {},
    }
    with writing(path, "ingest", create=True) as writer:
        writer.prepare()
        dataset = writer.begin(provenance)
        draft = Draft(writer.layout, "corpus")
        draft.write("sentences", sentences)
        draft.write("words", words.drop("concept", "suffix", "source_line"))
        writer.publish(dataset, draft)
        for shard, ids in enumerate(np.array_split(np.random.default_rng(0).permutation(len(words)), 2)):
            draft = Draft(writer.layout, "shard", shard)
            write_embeddings(draft, ids, {layer: matrix[ids] for layer, matrix in vectors.items()})
            writer.publish(dataset, draft)
        if provenance["parallel"] and not vectors_of:
            draft = Draft(writer.layout, "word_links")
            draft.write("word_links", true_links(words))
            draft.write("misaligned_lines", pl.DataFrame(schema=["lang", "first_line", "last_line", "shift"]))
            writer.publish(dataset, draft)
    return ica(path) if fit else Warehouse(path)
