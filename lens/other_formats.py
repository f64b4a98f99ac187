"""Writes lenses as the files of other tools. Neither tool is imported."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import save_file

from icadb.lens.lens import Lens


def write_saelens(lens: Lens, depth: int, folder: Path) -> None:
    """Feature i is the positive part of axis i + 1, and feature n_axes + i its negative part, so ReLU loses nothing."""
    folder.mkdir()
    weights = {
        "W_enc": np.vstack([lens.unmixing, -lens.unmixing]).T,
        "b_enc": np.zeros(2 * lens.n_axes),
        "W_dec": np.vstack([lens.mixing, -lens.mixing]),
        "b_dec": lens.mean,
    }
    _save(weights, folder / "sae_weights.safetensors")
    metadata = {
        "sae_lens_version": "6.0.0",  # of the file's layout; without it, SAELens reads an older one
        "model_name": lens.model,
        # The last layer comes after the final norm's weights, where TransformerLens has no hook.
        "hook_name": f"blocks.{lens.layer}.hook_resid_pre" if lens.layer < depth else None,
        "model_from_pretrained_kwargs": {"center_writing_weights": False},
    }
    config = {
        "architecture": "standard",
        "d_in": len(lens.mean),
        "d_sae": 2 * lens.n_axes,
        "dtype": "float32",
        "apply_b_dec_to_input": True,
        "normalize_activations": "none",
        "metadata": metadata,
    }
    (folder / "cfg.json").write_text(json.dumps(config, indent=2), encoding="utf-8")


def write_icalens(lenses: Sequence[Lens], folder: Path) -> None:
    """ICA Lens counts blocks from 0 and reads their outputs, so our layer L is its layer L - 1."""
    layers = {}
    for lens in lenses:
        name = f"layer-{lens.layer - 1}.safetensors"
        _save({"center": lens.mean, "reading_matrix": lens.unmixing, "writing_matrix": lens.mixing.T}, folder / name)
        layers[lens.layer - 1] = {"file": name, "n_components": lens.n_axes, "fitting": {"tool": "icadb"}}
    manifest = {
        "format": "icalens",
        "format_version": 2,
        "model": {"repo_id": lenses[0].model, "revision": lenses[0].revision, "type": "base"},
        "activation_site": "resid_post",
        "layer_indexing": "transformer_blocks_zero_based",
        "hidden_size": len(lenses[0].mean),
        "input_preprocessing": {"row_normalization": "none"},
        "layers": layers,
    }
    (folder / "icalens.json").write_text(json.dumps(manifest, indent=2), encoding="utf-8")


def _save(arrays: dict[str, NDArray[Any]], path: Path) -> None:
    save_file({name: np.ascontiguousarray(array, np.float32) for name, array in arrays.items()}, path)
