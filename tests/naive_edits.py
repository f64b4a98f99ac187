"""Edits the slow and obvious way: one sentence, one hook on a module named by hand, all logits."""

from contextlib import contextmanager

import numpy as np
import torch
from tiny_models import DEPTH, WIDTH

from icadb.lens import Lens

FAMILIES = ("m2m100", "nllb", "mbart", "marian", "t5", "bert", "xlmr", "gpt2", "llama")

# The blocks, and the module whose output is the last layer.
_SITES = {
    "m2m_100": ("model.encoder.layers", "model.encoder.layer_norm"),
    "mbart": ("model.encoder.layers", "model.encoder.layer_norm"),
    "marian": ("model.encoder.layers", f"model.encoder.layers.{DEPTH - 1}"),
    "t5": ("encoder.block", "encoder.final_layer_norm"),
    "bert": ("bert.encoder.layer", f"bert.encoder.layer.{DEPTH - 1}"),
    "xlm-roberta": ("roberta.encoder.layer", f"roberta.encoder.layer.{DEPTH - 1}"),
    "gpt2": ("transformer.h", "transformer.ln_f"),
    "llama": ("model.layers", "model.norm"),
    "gemma2": ("model.layers", "model.norm"),
}


def random_lens(layer, width=WIDTH):
    generator = np.random.default_rng(layer)
    mixing = generator.standard_normal((12, width)).astype(np.float32)
    return Lens(generator.standard_normal(width), np.linalg.pinv(mixing).T.copy(), mixing, layer)


def site_hooks(model):
    """How many of icadb's hooks are on the model. Transformers leaves some of its own."""
    hooks = [
        hook for one in model.modules() for hook in (*one._forward_pre_hooks.values(), *one._forward_hooks.values())
    ]
    return sum(getattr(hook, "func", hook).__module__.startswith("icadb") for hook in hooks)


@contextmanager
def naive_hook(model, layer, change):
    blocks, last = _SITES[model.config.model_type]
    if layer == DEPTH:
        hook = model.get_submodule(last).register_forward_hook(lambda module, args, output: change(output))
    else:
        block = model.get_submodule(blocks)[layer]
        hook = block.register_forward_pre_hook(lambda module, args: (change(args[0]), *args[1:]))
    with hook:
        yield


def moving(lens, axis, places, direction=None):
    """A hook's change: at `places`, add the score times `direction`, which by default ablates."""

    def change(states):
        states = states.clone()
        for place in places:
            score = (states[0, place].numpy() - lens.mean) @ lens.unmixing[axis - 1]
            states[0, place] += torch.tensor(score * (-lens.mixing[axis - 1] if direction is None else direction))
        return states

    return change


@torch.no_grad()
def likelihood(model, ids, decoder_ids, places, answer):
    decoder = {"decoder_input_ids": torch.tensor([decoder_ids])} if decoder_ids else {}
    logs = model(input_ids=torch.tensor([ids]), **decoder).logits[0].log_softmax(-1)
    return sum(logs[place, token].item() for place, token in zip(places, answer, strict=True))


def naive_ablation(model, question, edit, control=None):
    asked = question.prompt.ids, *question[1:]
    before = likelihood(model, *asked)
    with naive_hook(model, edit.lens.layer, moving(edit.lens, edit.axis, question.prompt.text, control)):
        return before - likelihood(model, *asked)


def framed(built, text, translation, code):
    """(input_ids, decoder_input_ids, labels) from English, as transformers itself makes them for training."""
    tokenizer, model = type(built.tokenizer).from_pretrained(built.folder), built.model
    if model.config.model_type == "t5":
        text = f"translate English to {code}: {text}"
    elif model.config.model_type != "marian":
        tokenizer.src_lang = {2: "en", 5: "en_XX", 8: "eng_Latn"}[len(code)]
        tokenizer.tgt_lang = code
    inputs = tokenizer(text, text_target=translation, return_tensors="pt")
    seen = []
    with model.get_decoder().register_forward_pre_hook(
        lambda _, a, kwargs: seen.append(kwargs["input_ids"]), with_kwargs=True
    ):
        model(**inputs)
    return inputs["input_ids"][0].tolist(), seen[0][0].tolist(), inputs["labels"][0].tolist()
