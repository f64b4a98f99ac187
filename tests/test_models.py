"""Loading models, finding their layers, and telling one from another."""

import json
import shutil

import pytest
import torch
import transformers as tf
from naive_vectors import assert_vectors_match
from safetensors.torch import load_file, save_file
from tiny_models import DEPTH, WIDTH

from icadb.common.errors import InputError
from icadb.common.model_identity import same_model
from icadb.ingest import ingest
from icadb.ingest.new_text import corpus_tag, ingested_model
from icadb.models.checkpoint import Checkpoint, head_kind
from icadb.models.encoder import Encoder
from icadb.models.stack import Stack

HEADS = {"xlmr": "masked", "m2m100": "translation", "marian": "translation", "t5": "translation", "gpt2": "causal"}
HEADS |= {"opt": "causal", "gemma3": "causal", "t5gemma": "translation"}


def ingest_sample(folder, model, **options):
    return ingest(folder / "w", "sample", model=model, **{"sentences": 2, "precision": "fp32"} | options)


@pytest.mark.parametrize("family", HEADS)
def test_a_whole_model_has_its_saved_head_and_every_site_reaches_it(family, tiny):
    built = tiny(f"lively {family}")
    model = Checkpoint.find(built.folder).whole_model()
    assert head_kind(model.config) == HEADS[family]
    inputs = {"input_ids": torch.tensor([[7, 8, 9]])}
    if model.config.is_encoder_decoder:
        inputs["decoder_input_ids"] = torch.tensor([[5, 6]])
    plain = model(**inputs).logits
    torch.testing.assert_close(plain, built.model(**inputs).logits)
    stack = Stack(model)
    stack.require_sites()
    for layer in range(DEPTH + 1):
        with stack.at(layer, lambda states: states.flip(-1)):
            assert (model(**inputs).logits - plain).abs().max() > 0.1
    assert torch.equal(model(**inputs).logits, plain)


def test_a_model_without_a_head_or_without_sites_is_refused(tiny):
    with pytest.raises(InputError, match="no trained head"):
        Checkpoint.find(tiny("albert").folder).whole_model()
    with pytest.raises(InputError, match="cannot be edited"):
        Stack(tiny("albert").model).require_sites()


def test_a_classifier_is_refused_although_its_tied_head_would_load(tiny, tmp_path):
    tf.GPT2ForSequenceClassification(tiny("gpt2").model.config).save_pretrained(tmp_path)
    with pytest.raises(InputError, match="is a GPT2ForSequenceClassification"):
        Checkpoint.find(tmp_path).whole_model()


def test_a_decoder_that_lacks_a_block_is_refused(tiny, tmp_path):
    file = shutil.copytree(tiny("opt").folder, tmp_path / "model") / "model.safetensors"
    save_file({name: weight.clone() for name, weight in load_file(file).items() if ".layers.1." not in name}, file)
    with pytest.raises(InputError, match=r"lacks 16 .* decoder\.layers\.1\."):
        ingest_sample(tmp_path, file.parent)


def test_layers_of_two_widths_are_refused_with_the_option_that_works(tiny, tmp_path):
    folder = tiny("narrowing opt").folder
    with pytest.raises(InputError, match=r"Layer 3 .* is 16 wide.* --layers 0-2,"):
        ingest_sample(tmp_path, folder)
    assert ingest_sample(tmp_path / "lower", folder, layers="0-2").provenance["dimension"] == WIDTH
    assert ingest_sample(tmp_path / "last", folder, layers="3").provenance["dimension"] == WIDTH // 2


def test_a_token_without_an_embedding_is_named_if_the_text_uses_it(tiny, tmp_path):
    built = tiny("gpt2")
    folder = shutil.copytree(built.folder, tmp_path / "model")
    tokenizer = tf.AutoTokenizer.from_pretrained(folder)
    tokenizer.add_tokens([f"<unused{number}>" for number in range(120)] + ["zebracorn"])
    tokenizer.add_special_tokens({"pad_token": "[PAD]"})
    tokenizer.save_pretrained(folder)
    assert_vectors_match(ingest_sample(tmp_path, folder), built.model, built.tokenizer)
    (tmp_path / "en.txt").write_text("A zebracorn ran.")
    with pytest.raises(InputError, match=r"'zebracorn' .* embeddings for only"):
        ingest(tmp_path / "other", tmp_path / "en.txt", model=folder)


def test_marian_with_a_vocabulary_for_each_side_loses_no_word(tiny, tmp_path):
    built = tiny("marian")
    folder = shutil.copytree(built.folder, tmp_path / "model")
    tokens = list(json.loads((folder / "vocab.json").read_text()))
    target = [*tokens[:2], *tokens[-2:1:-1], tokens[-1]]
    (folder / "target_vocab.json").write_text(json.dumps({token: index for index, token in enumerate(target)}))
    settings = folder / "tokenizer_config.json"
    settings.write_text(json.dumps(json.loads(settings.read_text()) | {"separate_vocabs": True}))
    warehouse = ingest_sample(tmp_path, folder)
    assert not any(warehouse.provenance["dropped_words"].values())
    assert_vectors_match(warehouse, built.model, built.tokenizer)


def test_a_model_of_images_gets_one_message(tmp_path):
    tf.ViTConfig(hidden_size=12, num_hidden_layers=1).save_pretrained(tmp_path)
    with pytest.raises(InputError, match="no single stack of layers that reads text"):
        ingest_sample(tmp_path, tmp_path)


@pytest.mark.parametrize(
    ("family", "dtype"), [("llama", torch.bfloat16), ("gpt2", torch.float16), ("albert", torch.bfloat16)]
)
def test_narrow_weights_stay_narrow_and_give_the_vectors_of_float32(family, dtype, tiny, tmp_path):
    built = tiny(family)
    folder = shutil.copytree(built.folder, tmp_path / "model")
    type(built.model).from_pretrained(built.folder, dtype=dtype).save_pretrained(folder)
    widened = type(built.model).from_pretrained(folder, dtype=torch.float32)
    assert_vectors_match(ingest_sample(tmp_path, folder), widened, built.tokenizer, tolerance=1e-5)
    held = Encoder(Checkpoint.find(folder), (DEPTH,), "cpu")._stack.module.state_dict().values()
    assert sum(weight.nbytes for weight in held) < 2.2 * sum(weight.numel() for weight in held)


def test_blocks_above_the_layers_asked_for_are_dropped(tiny, tmp_path):
    built = tiny("deep bert")
    assert len(Encoder(Checkpoint.find(built.folder), (1, 2), "cpu")._stack.blocks) == 3
    assert_vectors_match(ingest_sample(tmp_path, built.folder, layers="1,2"), built.model, built.tokenizer)


def test_memory_is_checked_from_the_configuration_alone(tiny, tmp_path):
    tiny("llama").tokenizer.save_pretrained(tmp_path)
    tf.LlamaConfig(num_hidden_layers=640, dtype="bfloat16").save_pretrained(tmp_path)  # 130 billion, and no weights
    with pytest.raises(InputError, match=r"need about 2[67]\d\.\d GB"):
        ingest_sample(tmp_path, tmp_path, layers="640", memory_limit="100GB")
    with pytest.raises(InputError, match="Cannot load"):  # the lowest layers would fit
        ingest_sample(tmp_path, tmp_path, layers="1-4", memory_limit="100GB")


def test_a_copy_is_the_same_model_and_other_weights_are_not(tiny, tmp_path):
    built = tiny("xlmr")
    provenance = ingest_sample(tmp_path, built.folder).provenance
    resaved = tf.AutoModel.from_pretrained(built.folder)  # no head, a random pooler, and other names
    resaved.save_pretrained(tmp_path / "copy")
    assert ingested_model(provenance, tmp_path / "copy").revision != provenance["revision"]
    resaved.encoder.layer[2].output.dense.weight.data *= 1.001
    resaved.save_pretrained(tmp_path / "tuned")
    with pytest.raises(InputError, match="is not the model"):
        ingested_model(provenance, tmp_path / "tuned")
    with pytest.raises(InputError, match="or a copy, with --model"):
        ingested_model(provenance | {"model": "name-in-an-export"})


def test_provenance_without_a_model_id_is_compared_by_revision(tiny, tmp_path):
    old = {"model": "some/model", "revision": "c0ffee", "model_is_local": False}
    snapshot = shutil.copytree(tiny("bert").folder, tmp_path / "snapshots" / "c0ffee")
    assert ingested_model(old, snapshot).name == str(snapshot)
    assert same_model(old, old | {"model_id": "a"})
    assert not same_model(old, old | {"revision": "decade"})
    assert not same_model(old, old | {"untrained": True})


@pytest.mark.parametrize(
    ("typed", "corpus", "expected"),
    [("zh-Hant", "zh", "zh-Hant"), ("zho_Hans", "zh-Hant", "zh"), ("Portuguese", "pt-BR", "pt-BR"), ("de", "en", "de")],
)
def test_new_text_keeps_its_script(typed, corpus, expected):
    assert corpus_tag(typed, [corpus]) == expected
