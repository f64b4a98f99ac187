"""Edits of a running model, against hooks and forward passes written out by hand."""

import json
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import torch
import transformers as tf
from naive_edits import FAMILIES, framed, naive_ablation, naive_hook, random_lens, site_hooks
from tiny_models import DEPTH, WIDTH

from icadb.common.device import has_fast_bfloat16
from icadb.common.errors import InputError
from icadb.interventions import Edit, editing
from icadb.interventions.losses import Trial, measure_losses
from icadb.lens import Lens
from icadb.models.checkpoint import Checkpoint
from icadb.models.predictor import Predictor
from icadb.models.prompts import Prompter
from icadb.models.replay import Replayer

TEXTS = ["The bank did not open on Monday.", "It rained.", "My brother paid the rent in spring, and I did not."]


@pytest.fixture(params=FAMILIES)
def built(request, tiny):
    return tiny(f"lively {request.param}")


def inputs_of(built, texts=TEXTS[:1]):
    inputs = {"input_ids": torch.tensor([built.tokenizer(text)["input_ids"] for text in texts])}
    return inputs | ({"decoder_input_ids": inputs["input_ids"]} if built.model.config.is_encoder_decoder else {})


@torch.no_grad()
def logits(built):
    return built.model(**inputs_of(built)).logits


def test_an_empty_edit_leaves_the_logits_unchanged(built):
    before = logits(built)
    for layer in range(DEPTH + 1):
        lens = random_lens(layer)
        for edits in ([], [Edit.add(lens, 1, 0)], [Edit.swap(lens, 2, 2)]):
            for control in (False, True) if edits and edits[0].amount == 0 else (False,):
                with editing(built.model, *edits, control=control):
                    assert torch.equal(logits(built), before)


@pytest.mark.parametrize("layer", range(DEPTH + 1))
def test_edits_equal_a_naive_hook(built, layer):
    lens = random_lens(layer)
    mean, unmixing, mixing = (torch.tensor(array).float() for array in (lens.mean, lens.unmixing, lens.mixing))

    def by_hand(states):
        scores = (states - mean) @ unmixing.T
        changed = scores.clone()
        changed[..., [0, 2]] = 0
        changed[..., 1] += 2.5
        changed[..., 3] += scores[..., 2]
        return states + (changed - scores) @ mixing

    before = logits(built)
    with naive_hook(built.model, layer, by_hand):
        expected = logits(built)
    with editing(built.model, Edit.ablate(lens, 1), Edit.add(lens, 2, 2.5), Edit.swap(lens, 3, 4)):
        found = logits(built)
    assert torch.allclose(found, expected, atol=1e-3)
    assert not torch.allclose(found, before, atol=1e-2)


def test_hooks_are_gone_after_an_error(built):
    before, hooks = logits(built), site_hooks(built.model)
    edits = [Edit.ablate(random_lens(layer), 1) for layer in (1, DEPTH)]
    with pytest.raises(IndexError), editing(built.model, *edits):
        built.model(**{name: ids + 10**6 for name, ids in inputs_of(built).items()})
    too_deep = Edit.ablate(random_lens(DEPTH + 1), 1)
    with pytest.raises(InputError, match="has 3 layers"), editing(built.model, *edits, too_deep):
        pass
    assert site_hooks(built.model) == hooks
    assert torch.equal(logits(built), before)


def test_the_control_moves_each_state_as_far_in_another_direction(tiny):
    built, lens = tiny("lively bert"), random_lens(DEPTH)
    edits = Edit.ablate(lens, 1), Edit.add(lens, 2, 3)

    def move(**options):
        with torch.no_grad():
            before = built.model.bert(**inputs_of(built))[0]
            with editing(built.model, *edits, **options):
                return built.model.bert(**inputs_of(built))[0] - before

    edit, control, other = move(), move(control=True), move(control=True, seed=1)
    assert torch.allclose(control.norm(dim=-1), edit.norm(dim=-1), atol=1e-4)
    assert torch.equal(control, move(control=True))
    for different in (edit, other):
        assert torch.cosine_similarity(control, different, dim=-1).abs().mean() < 0.6


@pytest.mark.parametrize("family", ["m2m100", "gpt2"])
def test_a_control_of_several_layers_moves_as_far_as_the_edits_at_each(tiny, family):
    built, lower = tiny(f"lively {family}"), random_lens(1)
    edits = Edit.ablate(lower, 1), Edit.ablate(replace(lower, layer=2), 1)

    def upper_lengths(control):
        seen = []
        watching = partial(naive_hook, built.model, 2, lambda states: seen.append(states) or states)
        with editing(built.model), watching(), editing(built.model, *edits, control=control), watching():
            logits(built)
        return (seen[-1] - seen[-2]).norm(dim=-1)

    assert torch.allclose(upper_lengths(True), upper_lengths(False), rtol=1e-3, atol=1e-3)
    assert upper_lengths(False).min() > 0
    nothing = [Edit.add(edit.lens, 1, 0) for edit in edits]
    generate = partial(built.model.generate, inputs_of(built)["input_ids"], max_new_tokens=5)
    with editing(built.model, *nothing, control=True):
        cached = generate()
    assert torch.equal(cached, generate())


def test_control_directions_follow_the_layers_covariance():
    scales = np.ones(200, np.float32)
    scales[:100] = 3
    lens = Lens(np.zeros(200), np.diag(1 / scales), np.diag(scales))
    directions = np.array([Edit.ablate(lens, 150).control_direction(seed) for seed in range(200)])
    assert np.allclose(np.linalg.norm(directions, axis=1), 1)
    assert directions[:, :100].var() / directions[:, 100:].var() == pytest.approx(9, rel=0.1)


@pytest.mark.parametrize("new_tokens", [False, True])
@pytest.mark.parametrize("beams", [1, 2])
def test_chosen_tokens_are_edited_alike_with_and_without_a_cache(tiny, new_tokens, beams):
    built, edit = tiny("lively gpt2"), Edit.add(random_lens(1), 1, 30)
    ids = inputs_of(built)["input_ids"]
    tokens = torch.zeros_like(ids, dtype=torch.bool)
    tokens[0, 2] = True

    def by_hand(states):
        chosen = torch.tensor([i == 2 or (new_tokens and i >= ids.shape[1]) for i in range(states.shape[1])])
        return states + 30 * chosen[:, None] * torch.tensor(edit.direction)

    with naive_hook(built.model, 1, by_hand):
        expected = built.model.generate(ids, max_new_tokens=5, num_beams=beams, use_cache=False)
    for use_cache in (True, False):
        with editing(built.model, edit, tokens=tokens, new_tokens=new_tokens):
            found = built.model.generate(ids, max_new_tokens=5, num_beams=beams, use_cache=use_cache)
        assert torch.equal(found, expected)


def test_mistaken_edits_are_refused(tiny):
    model, lens = tiny("lively bert").model, random_lens(1)
    for axis in (0, lens.n_axes + 1):
        with pytest.raises(InputError, match="no axis"):
            Edit.ablate(lens, axis)
    with pytest.raises(InputError, match="standard deviations"):
        Edit.add(lens, 1, float("nan"))
    with pytest.raises(InputError, match="twice"), editing(model, Edit.ablate(lens, 1), Edit.swap(lens, 1, 2)):
        pass
    with pytest.raises(InputError, match="width"), editing(model, Edit.ablate(random_lens(1, WIDTH + 1), 1)):
        pass
    with pytest.raises(InputError, match="cannot be edited"), editing(tiny("albert").model, Edit.ablate(lens, 1)):
        pass


def questions_of(prompter):
    questions = []
    for text in TEXTS:
        ids = prompter.tokenizer.hf(text, add_special_tokens=False)["input_ids"]
        prompt = prompter.prompt(ids, "en", "de" if prompter.kind == "translation" else None)
        masked = prompter.kind == "masked"
        questions.append(prompter.masked(prompt, [1, 2]) if masked else prompter.written(prompt, ids[::-1], 1))
    return questions


def test_replayed_batches_equal_one_hooked_pass_each(built):
    predictor = Predictor(Checkpoint.find(built.folder), "cpu")
    replayer = Replayer(predictor)
    for layer in range(DEPTH + 1):
        edits = [Edit.ablate(random_lens(layer), axis) for axis in (1, 5)]
        trials = [
            Trial(question, edit, control)
            for question in questions_of(predictor.prompter)
            for edit, control in zip(edits, [None, edits[1].control_direction()], strict=True)
        ]
        expected = torch.tensor([naive_ablation(built.model, *trial) for trial in trials])
        assert expected.abs().max() > 0.05
        for batch_tokens in (1, 1000):
            assert torch.allclose(measure_losses(replayer, trials, batch_tokens).nats, expected, atol=2e-3)
    assert not any("forward" in vars(block) for block in predictor.stack.blocks)


@pytest.mark.skipif(not has_fast_bfloat16(torch.device("cpu")), reason="this processor has no bfloat16")
@pytest.mark.parametrize("family", ["m2m100", "xlmr", "gpt2"])
def test_bfloat16_keeps_the_losses(tiny, family):
    predictor = Predictor(Checkpoint.find(tiny(f"lively {family}").folder), "cpu")
    edits = [Edit.add(random_lens(1), axis, 3) for axis in range(1, 9)]
    trials = [Trial(question, edit) for question in questions_of(predictor.prompter) for edit in edits]
    exact, rounded = (
        measure_losses(Replayer(predictor, precision), trials, 500).nats for precision in ("fp32", "bf16")
    )
    assert 0 < (rounded - exact).norm() < 0.05 * exact.norm()


@pytest.mark.parametrize(
    ("family", "spelling", "code"),
    [("m2m100", "German", "de"), ("nllb", "fr", "fra_Latn"), ("mbart", "jpn_Jpan", "ja_XX"), ("t5", "FRA", "French")],
)
def test_the_target_language_becomes_the_models_own_token_or_prefix(tiny, family, spelling, code):
    built = tiny(f"lively {family}")
    prompter = Prompter(Checkpoint.find(built.folder))
    ids = prompter.tokenizer.hf(TEXTS[0], add_special_tokens=False)["input_ids"]
    question = prompter.written(prompter.prompt(ids, "en", spelling), prompter.translation_ids(TEXTS[1]))
    source, decoder_ids, labels = framed(built, TEXTS[0], TEXTS[1], code)
    assert (question.prompt.ids, question.decoder_ids) == (source, decoder_ids[: len(question.decoder_ids)])
    assert question.answer == [labels[place] for place in question.places]
    assert question.answer[-1] == built.tokenizer.eos_token_id


def test_a_multilingual_marian_gets_its_target_token(tiny, tmp_path):
    built = tiny("lively marian")
    built.model.save_pretrained(tmp_path)
    built.tokenizer.save_pretrained(tmp_path)
    vocabulary = json.loads((tmp_path / "vocab.json").read_text(encoding="utf-8"))
    codes = {">>fra<<": len(vocabulary), ">>spa<<": len(vocabulary) + 1}
    (tmp_path / "vocab.json").write_text(json.dumps(vocabulary | codes), encoding="utf-8")
    prompter = Prompter(Checkpoint.find(tmp_path))
    assert prompter.prompt([9], "en", "Spanish").ids == [codes[">>spa<<"], 9, built.tokenizer.eos_token_id]


@pytest.mark.parametrize(
    ("family", "lang", "to", "message"),
    [
        ("m2m100", "en", None, "Name one with --to"),
        ("nllb", "en", "sw", "Give --to another"),
        ("t5", "en", "ja", "one of: de, fr, ro"),
        ("t5", "de", "fr", "only from en"),
        ("marian", "en", "fr", "one of: de"),
        ("gpt2", "en", "de", "does not translate"),
    ],
)
def test_a_direction_that_the_model_lacks_is_refused(tiny, family, lang, to, message):
    with pytest.raises(InputError, match=message):
        Prompter(Checkpoint.find(tiny(f"lively {family}").folder)).prompt([9], lang, to)


def test_capped_logits_are_reproduced_and_an_unknown_head_is_refused(tiny, tmp_path):
    tokenizer = tiny("lively llama").tokenizer
    sizes = {"hidden_size": WIDTH, "num_hidden_layers": DEPTH, "intermediate_size": 48, "vocab_size": len(tokenizer)}
    sizes |= {"num_attention_heads": 2, "num_key_value_heads": 2, "initializer_range": 0.5}
    configs = {
        "capped": tf.Gemma2Config(**sizes, head_dim=16, final_logit_softcapping=2.0),
        "scaled": tf.CohereConfig(**sizes, eos_token_id=2),
    }
    torch.manual_seed(0)
    for name, config in configs.items():
        tokenizer.save_pretrained(tmp_path / name)
        tf.AutoModelForCausalLM.from_config(config).save_pretrained(tmp_path / name)
    predictor = Predictor(Checkpoint.find(tmp_path / "capped"), "cpu")
    trial = Trial(questions_of(predictor.prompter)[0], Edit.ablate(random_lens(1), 1))
    [found] = measure_losses(Replayer(predictor), [trial], 100).nats
    assert found == pytest.approx(naive_ablation(predictor.model, *trial), abs=1e-3)
    with pytest.raises(InputError, match="cannot reproduce the logits"):
        Replayer(Predictor(Checkpoint.find(tmp_path / "scaled"), "cpu"))
