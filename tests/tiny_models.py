"""Tiny random models of each family, with tokenizers trained on the bundled sample."""

import io
import json
import warnings
from functools import cache
from importlib.resources import files

import sentencepiece
import tokenizers
import torch
import transformers as tf

LANGS = ("de", "en", "fr", "ja", "ru")
WIDTH, DEPTH, WINDOW = 32, 3, 96
FAMILIES = ("bert", "xlmr", "m2m100", "nllb", "mbart", "marian", "t5", "gpt2", "llama", "albert")
UNUSUAL_FAMILIES = ("opt", "gemma3", "t5gemma", "xlnet", "xmod", "longformer")
ADAPTERS = {"ru": "ru_RU", "en": "en_XX", "ja": "ja_XX", "de": "de_DE", "fr": "fr_XX"}
UNKNOWN_PIECE = "▁the"

_BERT = {"hidden_size": WIDTH, "num_hidden_layers": DEPTH, "num_attention_heads": 2, "intermediate_size": 48}
_BART = {
    "d_model": WIDTH,
    "encoder_layers": DEPTH,
    "decoder_layers": 1,
    "encoder_attention_heads": 2,
    "decoder_attention_heads": 2,
    "encoder_ffn_dim": 48,
    "decoder_ffn_dim": 48,
    "max_position_embeddings": WINDOW,
}


def sample_lines(lang):
    return (files("icadb.ingest") / "sample" / f"{lang}.txt").read_text(encoding="utf-8").splitlines()


def _training_text():
    return [line for lang in LANGS for line in sample_lines(lang)] + ["ไทย น้ำ עברית العربية हिन्दी 한국어 1⁄2 株式会社"]


@cache
def _sentencepiece(kind, **options):
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(_training_text()),
        model_writer=model,
        vocab_size=3000,
        model_type=kind,
        character_coverage=1.0,
        minloglevel=2,
        num_threads=1,
        **options,
    )
    return model.getvalue()


def _converted(folder, tokenizer_class, file_name, model):
    (folder / file_name).write_bytes(model)
    return tokenizer_class.from_pretrained(folder)


def _m2m100_tokenizer(folder):
    """Like the real one: its vocabulary has another order than sentencepiece's, and lacks an ordinary piece."""
    (folder / "sentencepiece.bpe.model").write_bytes(_sentencepiece("bpe"))
    processor = sentencepiece.SentencePieceProcessor(model_proto=_sentencepiece("bpe"))
    pieces = sorted(processor.id_to_piece(index) for index in range(3, len(processor)))
    pieces.remove(UNKNOWN_PIECE)
    vocabulary = {piece: index for index, piece in enumerate(["<s>", "<pad>", "</s>", "<unk>", *pieces])}
    (folder / "vocab.json").write_text(json.dumps(vocabulary))
    return tf.M2M100Tokenizer(str(folder / "vocab.json"), str(folder / "sentencepiece.bpe.model"))


def _marian_tokenizer(folder):
    """Like the real one: a sentencepiece model for each side, and one vocabulary for both."""
    pieces = set()
    for side, kind in (("source", "unigram"), ("target", "bpe")):
        (folder / f"{side}.spm").write_bytes(_sentencepiece(kind))
        processor = sentencepiece.SentencePieceProcessor(model_proto=_sentencepiece(kind))
        pieces |= {processor.id_to_piece(index) for index in range(3, len(processor))}
    vocabulary = {piece: index for index, piece in enumerate(["</s>", "<unk>", *sorted(pieces), "<pad>"])}
    (folder / "vocab.json").write_text(json.dumps(vocabulary))
    paths = [str(folder / name) for name in ("source.spm", "target.spm", "vocab.json")]
    with warnings.catch_warnings(action="ignore"):  # it recommends sacremoses
        return tf.MarianTokenizer(*paths, source_lang="en", target_lang="de")


def _wordpiece_tokenizer():
    trained = tokenizers.BertWordPieceTokenizer(lowercase=True)
    trained.train_from_iterator(_training_text(), vocab_size=4000, limit_alphabet=2000, show_progress=False)
    return tf.BertTokenizer(vocab=trained.get_vocab())


def _byte_tokenizer():
    trained = tokenizers.ByteLevelBPETokenizer()
    trained.train_from_iterator(_training_text(), 3000, special_tokens=["<|endoftext|>"], show_progress=False)
    model = json.loads(trained.to_str())["model"]
    return tf.GPT2Tokenizer(vocab=model["vocab"], merges=[tuple(merge) for merge in model["merges"]])


def _tokenizer(family, folder):
    if family in ("bert", "deep bert", "albert"):
        return _wordpiece_tokenizer()
    if family in ("gpt2", "opt", "narrowing opt"):
        return _byte_tokenizer()
    if family == "m2m100":
        return _m2m100_tokenizer(folder)
    if family == "marian":
        return _marian_tokenizer(folder)
    if family in ("llama", "gemma3"):
        model = _sentencepiece("bpe", byte_fallback=True, normalization_rule_name="identity")
        return _converted(folder, tf.LlamaTokenizer, "tokenizer.model", model)
    if family in ("t5", "t5gemma"):
        model = _sentencepiece("unigram", pad_id=0, eos_id=1, unk_id=2, bos_id=-1)
        return _converted(folder, tf.T5Tokenizer, "spiece.model", model)
    if family == "xlnet":
        model = _sentencepiece("unigram", user_defined_symbols=("<cls>", "<sep>", "<pad>", "<mask>"))
        return _converted(folder, tf.XLNetTokenizer, "spiece.model", model)
    tokenizer_class = {"nllb": tf.NllbTokenizer, "mbart": tf.MBartTokenizer}.get(family, tf.XLMRobertaTokenizer)
    model = _sentencepiece("bpe" if family == "nllb" else "unigram")
    tokenizer = _converted(folder, tokenizer_class, "sentencepiece.bpe.model", model)
    if family == "nllb":
        codes = ["deu_Latn", "eng_Latn", "fra_Latn", "jpn_Jpan", "rus_Cyrl"]
        tokenizer.add_special_tokens({"extra_special_tokens": codes})
    return tokenizer


def _unusual_model(family, size):
    if family == "xlnet":
        return tf.XLNetLMHeadModel(tf.XLNetConfig(vocab_size=size, d_model=WIDTH, n_layer=DEPTH, n_head=2, d_inner=48))
    if family == "longformer":
        return tf.LongformerModel(tf.LongformerConfig(vocab_size=size, attention_window=4, **_BERT))
    if family == "xmod":
        adapters = {"languages": list(ADAPTERS.values()), "default_language": "en_XX", "initializer_range": 0.2}
        return tf.XmodForMaskedLM(tf.XmodConfig(vocab_size=size, **adapters, **_BERT))
    gemma = {"vocab_size": size, "num_key_value_heads": 1, "head_dim": 16, **_BERT}
    if family == "gemma3":
        vision = _BERT | {"image_size": 8, "patch_size": 4}
        config = tf.Gemma3Config(text_config=gemma, vision_config=vision, mm_tokens_per_image=4)
        return tf.Gemma3ForConditionalGeneration(config)
    if family == "t5gemma":
        config = tf.T5GemmaConfig(encoder=gemma, decoder=gemma | {"num_hidden_layers": 1}, vocab_size=size)
        return tf.T5GemmaForConditionalGeneration(config)
    shape = {key: value for key, value in _BERT.items() if key != "intermediate_size"} | {"ffn_dim": 48}
    last_width = WIDTH // 2 if family == "narrowing opt" else WIDTH  # as OPT-350m's
    return tf.OPTForCausalLM(tf.OPTConfig(vocab_size=size, word_embed_proj_dim=last_width, **shape))


def _model(family, size):
    if family in (*UNUSUAL_FAMILIES, "narrowing opt"):
        return _unusual_model(family, size)
    if family == "deep bert":
        return tf.BertModel(tf.BertConfig(vocab_size=size, **_BERT | {"num_hidden_layers": 12}))
    if family == "bert":
        return tf.BertForMaskedLM(tf.BertConfig(vocab_size=size, max_position_embeddings=WINDOW, **_BERT))
    if family == "albert":
        return tf.AlbertModel(tf.AlbertConfig(vocab_size=size, max_position_embeddings=WINDOW, **_BERT))
    if family == "xlmr":
        config = tf.XLMRobertaConfig(vocab_size=size, max_position_embeddings=WINDOW + 2, **_BERT)
        return tf.XLMRobertaForMaskedLM(config)
    if family in ("m2m100", "nllb"):
        return tf.M2M100ForConditionalGeneration(tf.M2M100Config(vocab_size=size, scale_embedding=True, **_BART))
    if family == "mbart":
        return tf.MBartForConditionalGeneration(tf.MBartConfig(vocab_size=size, **_BART))
    if family == "marian":
        config = tf.MarianConfig(vocab_size=size, pad_token_id=1, decoder_start_token_id=1, **_BART)
        return tf.MarianMTModel(config)
    if family == "t5":
        config = tf.T5Config(vocab_size=size, d_model=WIDTH, d_kv=16, d_ff=48, num_layers=DEPTH, num_heads=2)
        return tf.T5ForConditionalGeneration(config)
    if family == "gpt2":
        config = tf.GPT2Config(vocab_size=size, n_embd=WIDTH, n_layer=DEPTH, n_head=2, n_positions=WINDOW)
        return tf.GPT2LMHeadModel(config)
    return tf.LlamaForCausalLM(tf.LlamaConfig(vocab_size=size, max_position_embeddings=WINDOW, **_BERT))


def _enliven(model, tokenizer):
    """As in a trained model, the output depends on the input, and generation knows its special tokens."""
    ids = {name: getattr(tokenizer, name) for name in ("pad_token_id", "eos_token_id")}
    if model.config.is_encoder_decoder:
        starts_with_pad = model.config.model_type in ("t5", "marian")
        ids["decoder_start_token_id"] = ids["pad_token_id" if starts_with_pad else "eos_token_id"]
    model.config.update(ids)
    if model.can_generate():
        model.generation_config = tf.GenerationConfig(**ids)
    for weight in model.parameters():
        if weight.ndim == 2 and weight.requires_grad:
            torch.nn.init.normal_(weight, std=0.25)


def build(name, folder):
    """Save the model in `folder`, and return it with its tokenizer. `name` is a family, or `lively FAMILY`."""
    family = name.removeprefix("lively ")
    tokenizer = _tokenizer(family, folder)
    tokenizer.model_max_length = WINDOW
    tokenizer.save_pretrained(folder)
    torch.manual_seed(0)
    model = _model(family, len(tokenizer) + 120).eval()
    if name != family:
        _enliven(model, tokenizer)
    if family == "m2m100":
        model.config.save_pretrained(folder)
        torch.save(model.state_dict(), folder / "pytorch_model.bin")
    else:
        model.save_pretrained(folder)
    return model, tokenizer
