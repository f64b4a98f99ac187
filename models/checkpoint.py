"""Finds a model on the hub or in a folder, and loads its configuration, tokenizer and weights."""

import gc
import hashlib
import os
import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

import torch
import transformers

from icadb.common.errors import InputError
from icadb.common.sizes import format_size, memory_in_use, memory_limit_bytes
from icadb.models.stack import Stack

_MODEL_FILE_SUFFIXES = {".json", ".safetensors", ".bin", ".model", ".spm", ".txt"}
_HEAD_LOADERS = {
    "translation": "AutoModelForSeq2SeqLM",
    "masked": "AutoModelForMaskedLM",
    "causal": "AutoModelForCausalLM",
}
# These may tie a head to their embeddings, so that no weight is missing, but were trained on without it.
_OTHER_TASK = re.compile("Classification|QuestionAnswering|MultipleChoice")
_UNTRAINED_SEED = 0

HeadKind = Literal["translation", "masked", "causal"]


@dataclass(frozen=True)
class Checkpoint:
    """A model pinned to its content: `revision` is a hub commit, or a digest of a local folder."""

    name: str
    revision: str
    local: bool
    untrained: bool = False  # the same model with seeded random weights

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
        return self._load(transformers.AutoConfig)

    def tokenizer(self) -> Any:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*sacremoses")  # Marian asks for it, and tokenizes without it
            tokenizer = self._load(transformers.AutoTokenizer)
        if len(tokenizer) <= len(tokenizer.added_tokens_decoder) + 1:  # transformers makes up an empty one
            raise InputError(f"{self.name} has no tokenizer files. Save its tokenizer in the same folder.")
        return tokenizer

    def outline(self) -> Stack:
        """The stack's shape, from the configuration alone. It has no weights, and none are downloaded."""
        return _outline(self)

    def stack(self) -> Stack:
        """The stack that reads the text. Its weights are mapped from their files, in the number format saved."""
        loader, config = self._stack_loader()
        if self.untrained:
            with torch.random.fork_rng(devices=[]):
                torch.default_generator.manual_seed(_UNTRAINED_SEED)
                return Stack(loader.from_config(config, dtype=self.declared_dtype(), trust_remote_code=False).eval())
        config.dtype = None  # so that the weights decide: a configuration may name a narrower format than theirs
        model, report = self._load(loader, config=config, dtype="auto", output_loading_info=True)
        stack = Stack(model)
        weights, used = model.state_dict(keep_vars=True), set(map(id, stack.weights()))
        if missing := sorted(key for key in report["missing_keys"] if id(weights[key]) in used):
            raise InputError(
                f"{self.name} lacks {len(missing)} of the model's weights, such as {missing[0]}, which "
                "would be left random. Use a complete checkpoint."
            )
        return stack

    def declared_dtype(self) -> torch.dtype:
        config = self.config()
        dtype: torch.dtype = config.dtype or config.get_text_config().dtype or torch.float32
        return dtype

    def model_id(self) -> str:
        """The same for every copy of the model, also one that `save_pretrained` wrote anew."""
        return self.stack().weights_id()

    def whole_model(self) -> Any:
        """The model with its decoder and its trained head, in float32."""
        config = self.config()
        advice = "Use a translation, masked or causal language model that was saved with its head."
        if self.untrained:
            raise InputError("This is the untrained control, which has no trained head. Use the trained warehouse.")
        if config.model_type == "xmod":
            raise InputError(f"{self.name} has an adapter for each language, which only ingest and explain can choose.")
        if other_task := [name for name in config.architectures or () if _OTHER_TASK.search(name)]:
            raise InputError(f"{self.name} is a {other_task[0]}, and has no trained head that writes words. {advice}")
        loader = getattr(transformers, _HEAD_LOADERS[head_kind(config)])
        with _loading(self.name), torch.device("meta"):
            needed = memory_in_use() + 4 * loader.from_config(config, trust_remote_code=False).num_parameters()
        if needed > memory_limit_bytes(None):
            raise InputError(
                f"{self.name} and its head need about {format_size(needed)} of memory, and the limit on this "
                f"machine is {format_size(memory_limit_bytes(None))}. Use a smaller model or a larger machine."
            )
        model, report = self._load(loader, config=config, dtype=torch.float32, output_loading_info=True)
        if missing := sorted(report["missing_keys"]):
            raise InputError(
                f"{self.name} has no trained head that writes words: it lacks {len(missing)} weights, such as "
                f"{missing[0]}, which would be left random. {advice}"
            )
        return model.requires_grad_(False)

    def _stack_loader(self) -> tuple[Any, Any]:
        """The class and configuration that build least beside the stack."""
        config = self.config()
        if hasattr(config, "decoder_layers"):
            config.decoder_layers = 0
        encoder_alone = config.model_type in ("t5", "mt5", "umt5")
        return transformers.AutoModelForTextEncoding if encoder_alone else transformers.AutoModel, config

    def _load(self, loader: Any, **options: Any) -> Any:
        with _loading(self.name):
            revision = None if self.local else self.revision
            return loader.from_pretrained(self.name, revision=revision, trust_remote_code=False, **options)


def head_kind(config: Any) -> HeadKind:
    """What the model's head predicts: a translation, a masked word, or the next word."""
    from transformers.models.auto import modeling_auto as kinds

    if config.is_encoder_decoder:
        return "translation"
    if config.model_type in kinds.MODEL_FOR_MASKED_LM_MAPPING_NAMES or getattr(config, "attn_type", None) == "bi":
        return "masked"  # XLNet, the second case, reads both ways
    types = {config.model_type, config.get_text_config().model_type}
    return "causal" if types & kinds.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES.keys() else "masked"


@lru_cache(maxsize=2)
def _outline(checkpoint: Checkpoint) -> Stack:
    loader, config = checkpoint._stack_loader()
    with _loading(checkpoint.name), torch.device("meta"):
        model = loader.from_config(config, trust_remote_code=False)
    try:
        return Stack(model)
    except (AttributeError, NotImplementedError) as error:
        raise InputError(
            f"{checkpoint.name} is a {config.model_type} model, in which icadb finds no single stack of layers "
            "that reads text. Use a translation, masked or causal language model."
        ) from error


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
    collecting = gc.isenabled()
    gc.disable()  # a vocabulary is a million small objects, and looking them over again and again takes a second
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
        if collecting:
            gc.enable()
