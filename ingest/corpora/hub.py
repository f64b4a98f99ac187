"""Hugging Face data sets, named as `hf:NAME[:CONFIG[:SPLIT]]`."""

import re
from pathlib import Path
from typing import Any

from icadb.common.errors import InputError
from icadb.ingest.corpora.columns import is_useful_column, table_languages
from icadb.ingest.corpora.lines import LanguageLines
from icadb.ingest.corpora.names import language_of_label
from icadb.ingest.corpora.records import records_table


def read_data_set(spec: str, limit: int | None) -> tuple[str, list[LanguageLines]]:
    """The name to show, and the lines. CONFIG may list several, and without SPLIT all are read in turn."""
    # The colon of a Windows drive, and that of a slice such as train[:100], separate nothing.
    name, configs, split = [*re.split(r":(?![\\/])", spec, maxsplit=2), "", ""][:3]
    if not name:
        raise InputError("hf: needs the name of a data set, as in hf:NAME or hf:NAME:CONFIG:SPLIT.")
    parts = []
    for config in configs.split(","):
        for split_name, rows in _load(name, config, split).items():
            origin = f"hf:{name}:{config}:{split_name}"
            useful = rows.select_columns(list(filter(is_useful_column, rows.column_names)))
            records = (record for batch in useful.with_format("arrow").iter(1024) for record in batch.to_pylist())
            table = records_table(enumerate(records, 1), origin, limit)
            parts += table_languages(table, origin, language_of_label(config), limit)
    short_name = Path(name).resolve().name if Path(name).is_dir() else name
    return f"hf:{short_name}:{configs}:{split}".rstrip(":"), parts


def _load(name: str, config: str, split: str) -> dict[str, Any]:
    import datasets

    try:
        if any(Path(name, marker).is_file() for marker in ("dataset_dict.json", "state.json")):
            loaded = datasets.load_from_disk(name)
            loaded = loaded[split] if split and isinstance(loaded, dict) else loaded
        else:
            loaded = datasets.load_dataset(name, config or None, split=split or None)
    except Exception as error:  # datasets passes on the errors of every library beneath it
        cause = " ".join(str(error).split()).rstrip(".")[:400]
        if re.search(r"\b(gated|authenticated|401)\b", cause):
            raise InputError(
                f"The data set {name} is gated or private. Accept its terms at "
                f"https://huggingface.co/datasets/{name}, then log in with `hf auth login` or set HF_TOKEN."
            ) from None
        raise InputError(f"Could not load {name}: {cause}. Check it, in the form hf:NAME:CONFIG:SPLIT.") from None
    return dict(loaded) if isinstance(loaded, dict) else {split: loaded}
