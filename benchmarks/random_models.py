"""Saves models of real sizes with random weights, for measuring time and memory without their downloads."""

import json
import shutil
from pathlib import Path

import sentencepiece
import torch
import transformers as tf
from huggingface_hub import hf_hub_download
from safetensors.torch import save_file

TOKENIZER = "FacebookAI/xlm-roberta-base"
_M2M100_PIECES = 128_004  # with 100 language tokens and 8 spare ones, the real 128,112


def save_m2m100(folder: Path, texts: list[str]) -> None:
    """facebook/m2m100_418M's configuration and file format. The pieces are XLM-R's, those of `texts` first."""
    folder.mkdir(parents=True)
    pieces_file = shutil.copy(hf_hub_download(TOKENIZER, "sentencepiece.bpe.model"), folder)
    processor = sentencepiece.SentencePieceProcessor(model_file=str(pieces_file))
    used = [piece for text in texts for piece in processor.encode(text, out_type=str)]
    every = [processor.id_to_piece(index) for index in range(len(processor))]
    pieces = list(dict.fromkeys(["<s>", "<pad>", "</s>", "<unk>", *used, *every]))[:_M2M100_PIECES]
    (folder / "vocab.json").write_text(json.dumps({piece: index for index, piece in enumerate(pieces)}))
    tf.M2M100Tokenizer(str(folder / "vocab.json"), str(pieces_file), model_max_length=1024).save_pretrained(folder)
    config = tf.M2M100Config(
        vocab_size=128_112,
        d_model=1024,
        encoder_layers=12,
        decoder_layers=12,
        encoder_attention_heads=16,
        decoder_attention_heads=16,
        encoder_ffn_dim=4096,
        decoder_ffn_dim=4096,
        max_position_embeddings=1024,
        activation_function="relu",
        scale_embedding=True,
    )
    torch.manual_seed(0)
    torch.save(tf.M2M100ForConditionalGeneration(config).state_dict(), folder / "pytorch_model.bin")
    config.save_pretrained(folder)


def save_large_decoder(folder: Path) -> None:
    """Llama 3.2 3B's blocks under XLM-R's vocabulary: 3.6 billion parameters in bfloat16, written block by block."""
    tokenizer = tf.AutoTokenizer.from_pretrained(TOKENIZER)
    tokenizer.save_pretrained(folder)
    config = tf.LlamaConfig(
        vocab_size=len(tokenizer),
        hidden_size=3072,
        intermediate_size=8192,
        num_hidden_layers=28,
        num_attention_heads=24,
        num_key_value_heads=8,
        dtype="bfloat16",
    )
    config.save_pretrained(folder)
    with torch.device("meta"):
        shapes = {name: weight.shape for name, weight in tf.LlamaModel(config).state_dict().items()}
    torch.manual_seed(0)
    # Drawing every number anew would take minutes, so each matrix is made of runs from one pool.
    pool = torch.normal(0, config.initializer_range, (1 << 26,)).bfloat16()

    def weight(shape: torch.Size) -> torch.Tensor:
        if len(shape) == 1:
            return torch.ones(shape, dtype=torch.bfloat16)
        runs = pool.unfold(0, shape[1], 1)
        return runs[torch.randint(len(runs), shape[:1])]

    files = {name: f"model-{'-'.join(name.split('.')[:2])}.safetensors" for name in shapes}
    for file in dict.fromkeys(files.values()):
        save_file({name: weight(shapes[name]) for name in shapes if files[name] == file}, folder / file)
    (folder / "model.safetensors.index.json").write_text(json.dumps({"metadata": {}, "weight_map": files}))
