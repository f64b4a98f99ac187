"""Loading models, finding their layers, and telling one from another."""

import pytest
import torch
from tiny_models import DEPTH

from icadb.common.errors import InputError
from icadb.models.checkpoint import Checkpoint, head_kind
from icadb.models.stack import Stack

HEADS = {"xlmr": "masked", "m2m100": "translation", "marian": "translation", "t5": "translation", "gpt2": "causal"}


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
