"""The encoding baseline: float32, batches of 32, no pooling and no writing. Prints seconds for the whole corpus.

Usage: textbook_encoding.py WAREHOUSE. It runs every eighth batch, and scales by padded tokens.
"""

import json
import sys
import time

import torch
from transformers import AutoModel, AutoTokenizer

from icadb.warehouse import Warehouse

warehouse = Warehouse(sys.argv[1])
texts = warehouse.sql("SELECT text FROM sentences ORDER BY sentence_id")["text"].to_list()
tokenizer = AutoTokenizer.from_pretrained(warehouse.provenance["model"])
model = AutoModel.from_pretrained(warehouse.provenance["model"], dtype=torch.float32).eval()
model.to(warehouse.provenance["device"])
batches = [tokenizer(texts[i : i + 32], padding=True, return_tensors="pt") for i in range(0, len(texts), 32)]
started = time.perf_counter()
with torch.inference_mode():
    for batch in batches[::8]:
        for states in model(**batch.to(model.device), output_hidden_states=True).hidden_states:
            states.cpu()
seconds = time.perf_counter() - started
timed, everything = (sum(batch["input_ids"].numel() for batch in some) for some in (batches[::8], batches))
tokens = sum(int(batch["attention_mask"].sum()) for batch in batches)
weights = sum(p.numel() for name, p in model.named_parameters() if name.startswith("encoder.") and p.ndim == 2)
print(json.dumps({"seconds": seconds * everything / timed, "operations": 2 * tokens * weights}))
