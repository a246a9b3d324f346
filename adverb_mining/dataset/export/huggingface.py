"""Parquet files with class labels, and the card through which `datasets.load_dataset` finds them."""

import hashlib
import json
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from adverb_mining.corpora.known import CORPORA
from adverb_mining.schema import ANNOTATIONS, padded

LABELS = ("clustered_action", "clustered_adverb")
_DTYPES = {pa.string(): "string", pa.float64(): "float64", pa.int32(): "int32"}


class DataFile(NamedTuple):
    config: str
    part: str
    path: str
    sha256: str
    rows: int


def write_part(
    config: str, part: str, rows: pa.Table, labels: Mapping[str, list[str]], stage: Callable[[str], Path]
) -> DataFile:
    # The parts of one configuration must have the same columns, so the action-only part gets empty ones.
    table = padded(rows, ANNOTATIONS)
    features: dict[str, Any] = {one.name: {"dtype": _DTYPES[one.type], "_type": "Value"} for one in ANNOTATIONS}
    for column, names in labels.items():
        codes = pc.index_in(table[column], pa.array(names, pa.string())).cast(pa.int64())
        table = table.set_column(table.schema.get_field_index(column), column, codes)
        features[column] = {"names": names, "_type": "ClassLabel"}
    sink = pa.BufferOutputStream()
    pq.write_table(table.replace_schema_metadata({"huggingface": json.dumps({"info": {"features": features}})}), sink)
    content = sink.getvalue()
    digest = hashlib.sha256(content).hexdigest()
    # `load_dataset` caches by file name, and would return the old rows under an unchanged one.
    path = f"data/{config}/{part}-{digest[:12]}.parquet"
    stage(path).write_bytes(content)
    return DataFile(config, part, path, digest, len(table))


def credits(manifest: Mapping[str, Any]) -> list[str]:
    lines = []
    for name, account in manifest["corpora"].items():
        if account.get("sample"):
            lines.append(f"{name}: model-written sample captions with made-up ids, not the real corpus")
        elif origin := account.get("published"):
            lines.append(f"{name}: annotations of {origin['citation']}, from {origin['repository']}; their terms apply")
        elif corpus := CORPORA.get(name):
            lines.append(f"{name}: captions of {corpus.title} ({corpus.citation}); licence: {corpus.licence}")
        else:
            lines.append(f"{name}: captions supplied by whoever built this dataset, under their own terms")
    return lines


def card(manifest: Mapping[str, Any], files: Mapping[str, list[DataFile]], antonyms: Mapping[str, str]) -> str:
    default = next(iter(files))
    configs = [
        {
            "config_name": config,
            "default": config == default,
            "data_files": [{"split": one.part, "path": one.path} for one in parts],
        }
        for config, parts in files.items()
    ]
    head = {
        "pretty_name": "Adverb annotations",
        "language": ["en"],
        "license": "other",
        "task_categories": ["video-classification"],
        "configs": configs,
    }
    corpora = [
        f"| {name} | {account.get('recipe', {}).get('name', 'not recorded')} | "
        + " | ".join(f"{account['summary'][count]:,}" for count in ("rows", "adverbs", "actions", "pairs"))
        + " |"
        for name, account in manifest["corpora"].items()
    ]
    sizes = [
        f"| {config} | {', '.join(f'{one.part} {one.rows:,}' for one in parts)} |" for config, parts in files.items()
    ]
    opposites = ", ".join(f"{one}/{other}" for one, other in antonyms.items() if one < other)
    return _CARD.format(
        head="\n".join(
            f"{key}: {json.dumps(value, ensure_ascii=False)}" for key, value in head.items()
        ),  # JSON is YAML
        default=json.dumps(default),
        unlabelled="are kept, as published" if "published" in manifest else "are empty",
        corpora="\n".join(corpora),
        sizes="\n".join(sizes),
        antonyms=re.sub(r"[^\w\s,/-]", "", opposites),
        credits="\n".join(f"- {line}" for line in credits(manifest)),
    )


_CARD = """\
---
{head}
---

# Adverb annotations

Each row says that a clip shows an action done in some way, such as "cut slowly". The rows were mined
from video captions, as in Doughty and Snoek, "How Do You Do It?", CVPR 2022, and adverb-mining wrote these
files. They follow what a caption says and have not been checked against the video. No video is included.

```python
from datasets import load_dataset

dataset = load_dataset("path/to/this/folder", {default})
```

| Corpus | Recipe | Rows | Adverbs | Actions | Pairs |
|---|---|---|---|---|---|
{corpora}

## Columns

`clustered_action` and `clustered_adverb` are class labels, numbered alike in every configuration. `action`
and `adverb` are the caption's own words, and times are seconds into the video `youtube_id`. In an
`unlabelled` part the adverb and the caption {unlabelled}, and `row_id` joins a row to its corpus's annotations.

Antonyms: {antonyms}.

## Configurations

| Configuration | Rows |
|---|---|
{sizes}

## Credit and terms

{credits}
"""
