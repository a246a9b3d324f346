"""The dataset card: the README.md through which `datasets.load_dataset` finds an export's files."""

import json
import re
from collections.abc import Mapping

from adverb_mining.dataset.export.column_types import MISSING_VALUES
from adverb_mining.dataset.export.data_files import DataFile
from adverb_mining.dataset.export.licences import NO_LICENCE, Licence
from adverb_mining.dataset.manifest import DatasetManifest
from adverb_mining.dataset.scoring.blind import BlindScores
from adverb_mining.dataset.splits.promises import ADVERBS_HIDDEN
from adverb_mining.provenance import Provenance
from adverb_mining.schema import TEST


def dataset_card(
    manifest: DatasetManifest, files: list[DataFile], antonyms: Mapping[str, str], credits: list[str], licence: Licence
) -> str:
    """Return the card's text.

    Args:
        manifest: The manifest of the dataset that is exported.
        files: The export's files. The first one's configuration is the default.
        antonyms: Each adverb's antonym.
        credits: Whose work each corpus is.
        licence: The export's licence.
    """
    configs: dict[str, list[DataFile]] = {}
    for file in files:
        configs.setdefault(file.config, []).append(file)
    default = files[0].config
    corpus_lines = [_corpus_line(name, provenance) for name, provenance in manifest.corpora.items()]
    size_lines = [_size_line(config, parts) for config, parts in configs.items()]
    opposites = ", ".join(f"{adverb}/{antonym}" for adverb, antonym in antonyms.items() if adverb < antonym)
    unpaired = ", ".join(adverb for adverb, antonym in antonyms.items() if adverb == antonym)
    if unpaired:
        opposites = f"{opposites or 'none'}, and with no antonym {unpaired}"
    return _CARD.format(
        head=_front_matter(configs, default, licence),
        default=json.dumps(default),
        unlabelled="are kept, as published" if _shows_hidden_adverbs(manifest) else "are empty",
        missing_values=MISSING_VALUES,
        how_checked=manifest.how_checked(),
        verdicts=_verdict_section(manifest),
        corpora="\n".join(corpus_lines),
        sizes="\n".join(size_lines),
        blind=_blind_section(manifest),
        antonyms=re.sub(r"[^\w\s,/-]", "", opposites),  # a user's label must not become markup
        credits="\n".join(f"- {line}" for line in credits),
        licence=_licence_sentence(licence),
    )


def _shows_hidden_adverbs(manifest: DatasetManifest) -> bool:
    """The papers' splits do, whether they come in the converted release or as their own folders."""
    broken: set[str] = set()
    for split in manifest.splits.values():
        broken.update(verdict.promise for verdict in split.promises_broken)
    return ADVERBS_HIDDEN in broken


def _licence_sentence(licence: Licence) -> str:
    if licence == NO_LICENCE:
        return "No licence is stated for the whole."
    return f"The licence is at <{licence.address}>."


def _front_matter(configs: Mapping[str, list[DataFile]], default: str, licence: Licence) -> str:
    described = []
    for config, files in configs.items():
        data_files = [{"split": file.part, "path": file.path} for file in files]
        described.append({"config_name": config, "default": config == default, "data_files": data_files})
    fields = {
        "pretty_name": "Adverb annotations",
        "language": ["en"],
        **licence.card_fields(),
        "task_categories": ["video-classification"],
        "configs": described,
    }
    # The front matter is YAML, and any JSON value is valid there.
    return "\n".join(f"{key}: {json.dumps(value, ensure_ascii=False)}" for key, value in fields.items())


def _corpus_line(name: str, provenance: Provenance) -> str:
    cells = [name, provenance.recipe.name if provenance.recipe else "not recorded"]
    summary = provenance.summary
    if summary:
        cells += [f"{summary.rows:,}", f"{summary.adverbs:,}", f"{summary.actions:,}", f"{summary.pairs:,}"]
    return f"| {' | '.join(cells)} |"


def _size_line(config: str, files: list[DataFile]) -> str:
    sizes = ", ".join(f"{file.part} {file.rows:,}" for file in files)
    return f"| {config} | {sizes} |"


def _verdict_section(manifest: DatasetManifest) -> str:
    if not manifest.is_verified:
        return ""
    lines = []
    for name, split in manifest.splits.items():
        lines.append(f"| {name} | {split.rows[TEST]:,} | {split.test_rows_judged_right or 0:,} |")
    if not lines:
        return _VERDICT_SECTION
    return _VERDICT_SECTION + _VERIFIED_TESTS.format(lines="\n".join(lines))


def _blind_section(manifest: DatasetManifest) -> str:
    lines = []
    for name, split in manifest.splits.items():
        if split.video_blind:
            lines.append(_blind_line(name, split.video_blind))
    if not lines:
        return ""
    return _BLIND_SECTION.format(lines="\n".join(lines))


def _blind_line(name: str, blind: BlindScores) -> str:
    by_adverb = blind.best_prior("antonym_accuracy_macro")
    by_row = blind.best_prior("antonym_accuracy")
    from_length = "-" if blind.from_length is None else f"{blind.from_length:.3f}"
    return f"| {name} | {by_adverb:.3f} | {by_row:.3f} | {from_length} | {blind.paired_rows:,} |"


_VERDICT_SECTION = """
## Verdicts

`verdict` is `right`, `corrected`, `disputed`, `unsure`, `unavailable` or `unreviewed`. A corrected row has the
reviewers' labels in `clustered_action` and `clustered_adverb`, and still has the caption's words in `action` and
`adverb`. An `unlabelled` part has no verdicts.
"""

_VERIFIED_TESTS = """
| Configuration | Test rows | Of those, judged right |
|---|---|---|
{lines}
"""

_BLIND_SECTION = """
## Without the video

This is what a model gets on each test part without seeing a frame, where chance is 0.5. From the action, it is the
antonym accuracy of the better of two priors that count the training rows of each action and adverb. From the clip's
length, it is paired accuracy, with a dash if the clips have no times or no rows can be paired.

Paired accuracy compares the clips of an adverb with those of its antonym, within one corpus and one action, so the
action alone gets exactly 0.5. The last column counts the test rows that it rests on.

| Configuration | From the action, by adverb | From the action, by row | From the length | Paired rows |
|---|---|---|---|---|
{lines}
"""

_CARD = """\
---
{head}
---

# Adverb annotations

Each row says that a clip shows an action done in some way, such as "cut slowly". The rows were mined
from video captions, as in Doughty and Snoek, "How Do You Do It?", CVPR 2022, and adverb-mining wrote these
files. {how_checked} No video is included.

```python
from datasets import load_dataset

dataset = load_dataset("path/to/this/folder", {default})
```

| Corpus | Recipe | Rows | Adverbs | Actions | Pairs |
|---|---|---|---|---|---|
{corpora}

## Columns

`clustered_action` and `clustered_adverb` are class labels, numbered alike in every configuration. `action`
and `adverb` are the caption's own words, and times are seconds into the video `youtube_id`. `evidence` says
how the caption gives the manner: by an adverb, a phrase, an adjective or the verb itself. In an
`unlabelled` part the adverb and the caption {unlabelled}, and `row_id` joins a row to its corpus's annotations.
A `-set-aside` configuration holds a corpus's rows whose adverb or antonym is rare in it. Only pooled splits use those.

No value is null, so that every part goes into a default PyTorch `DataLoader`.
{missing_values}

Antonyms: {antonyms}.

## Configurations

| Configuration | Rows |
|---|---|
{sizes}
{verdicts}{blind}
## Credit and terms

{licence} Each corpus keeps its own terms.

{credits}
"""
