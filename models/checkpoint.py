"""Finds a model on the hub or in a folder, and loads its configuration, tokenizer and encoder."""

import hashlib
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from icadb.common.errors import InputError

_MODEL_FILE_SUFFIXES = {".json", ".safetensors", ".bin", ".model", ".txt"}
_UNUSED_WEIGHTS = {"pooler", "decoder"}


@dataclass(frozen=True)
class Checkpoint:
    """A model pinned to its content: `revision` is a hub commit, or a digest of a local folder."""

    name: str
    revision: str
    local: bool

    @classmethod
    def find(cls, name: str | os.PathLike[str], revision: str | None = None) -> "Checkpoint":
        folder = Path(name).expanduser()
        if folder.is_dir():
            if not (folder / "config.json").is_file():
                raise InputError(f"{folder} has no config.json. Name the folder that save_pretrained wrote.")
            if revision:
                raise InputError(f"--revision is for models on the hub, and {folder} is a local folder.")
            return cls(str(folder.resolve()), _digest(folder), local=True)
        if folder.is_absolute() or str(name).startswith("."):
            raise InputError(f"The model folder {folder} does not exist.")
        with _loading(str(name)):
            from transformers.utils.hub import cached_file

            config = cached_file(str(name), "config.json", revision=revision)
        return cls(str(name), Path(str(config)).parent.name, local=False)  # the cache's folder is the commit

    def config(self) -> Any:
        from transformers import AutoConfig

        return self._load(AutoConfig)

    def tokenizer(self) -> Any:
        from transformers import AutoTokenizer

        tokenizer = self._load(AutoTokenizer)
        if len(tokenizer) <= len(tokenizer.added_tokens_decoder) + 1:  # transformers makes up an empty one
            raise InputError(f"{self.name} has no tokenizer files. Save its tokenizer in the same folder.")
        return tokenizer

    def encoder(self) -> Any:
        """The stack that reads the text, in float32. A translation model's decoder is never built."""
        import torch
        from transformers import AutoModel, AutoModelForTextEncoding

        config = self.config()
        if hasattr(config, "decoder_layers"):
            config.decoder_layers = 0
        loader = AutoModelForTextEncoding if config.model_type in ("t5", "mt5", "umt5") else AutoModel
        model, report = self._load(loader, config=config, dtype=torch.float32, output_loading_info=True)
        missing = sorted(key for key in report["missing_keys"] if key.split(".")[0] not in _UNUSED_WEIGHTS)
        if missing:
            raise InputError(
                f"{self.name} lacks {len(missing)} of the model's weights, such as {missing[0]}, which "
                "would be left random. Use a complete checkpoint."
            )
        return (model.get_encoder() if config.is_encoder_decoder else model).eval()

    def _load(self, loader: Any, **options: Any) -> Any:
        with _loading(self.name):
            revision = None if self.local else self.revision
            return loader.from_pretrained(self.name, revision=revision, trust_remote_code=False, **options)


def is_decoder_only(config: Any) -> bool:
    from transformers.models.auto import modeling_auto as kinds

    return (
        not config.is_encoder_decoder
        and config.model_type in kinds.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES
        and config.model_type not in kinds.MODEL_FOR_MASKED_LM_MAPPING_NAMES
    )


def _digest(folder: Path) -> str:
    checksum = hashlib.sha256()
    for path in sorted(folder.iterdir()):
        if path.suffix in _MODEL_FILE_SUFFIXES and path.is_file():
            with path.open("rb") as file:
                checksum.update(hashlib.file_digest(file, "sha256").digest())
    return f"sha256:{checksum.hexdigest()}"


@contextmanager
def _loading(name: str) -> Iterator[None]:
    from transformers.utils import logging

    # Otherwise a model with only a .bin file starts a second download, of a converted copy.
    os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")
    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()  # its load report lists the heads that we leave out on purpose
    if not sys.stderr.isatty():
        logging.disable_progress_bar()
    try:
        yield
    except Exception as error:  # the hub, safetensors, pickle and tokenizers share no base class
        cause = str(error).strip().partition("\n")[0]
        advice = (
            "icadb never runs a model's own code."
            if "custom code" in cause
            else "Check the name and your connection, or pass a complete local copy with --model FOLDER."
        )
        raise InputError(f"Cannot load the model {name}: {cause}\n{advice}") from error
    finally:
        logging.set_verbosity(verbosity)
