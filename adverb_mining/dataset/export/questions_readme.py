"""The README.md of an export of questions."""

import shlex
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from adverb_mining.dataset.export.credits import CorpusCredit
from adverb_mining.dataset.export.lmms_eval_files import task_name
from adverb_mining.dataset.export.lmms_eval_task import CLIPS_VARIABLE
from adverb_mining.dataset.manifest import DatasetManifest

_TEMPLATE = Path(__file__).with_suffix(".md")


class AskedPart(NamedTuple):
    """The number of questions of one part of a split, and the rows of each adverb that have none."""

    split: str
    part: str
    questions: int
    left_out: Counter[str]


def questions_readme(manifest: DatasetManifest, parts: list[AskedPart], credits: list[CorpusCredit]) -> str:
    """Return the text for a dataset with this `manifest`, these `parts` and these `credits`."""
    example = next(part for part in parts if part.questions)
    sizes = []
    for part in parts:
        sizes.append(f"| {task_name(part.split, part.part)} | {part.questions:,} | {part.left_out.total():,} |")
    return _TEMPLATE.read_text(encoding="utf-8").format(
        how_checked=manifest.how_checked(),
        questions=shlex.quote(f"./{example.split}/{example.part}.jsonl"),
        variable=CLIPS_VARIABLE,
        task=task_name(example.split, example.part),
        part=example.part,
        answers=shlex.quote(f"results/{example.split}/{example.part}/answers.jsonl"),
        sizes="\n".join(sizes),
        credits="\n".join(f"- {credit.line}" for credit in credits),
    )
