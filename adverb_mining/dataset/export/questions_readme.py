"""The README.md of an export of questions."""

import shlex
from collections import Counter
from typing import NamedTuple

from adverb_mining.dataset.export.credits import CorpusCredit
from adverb_mining.dataset.export.lmms_eval_files import task_name
from adverb_mining.dataset.export.lmms_eval_task import CLIPS_VARIABLE
from adverb_mining.dataset.manifest import DatasetManifest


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
        sizes.append(f"| `{task_name(part.split, part.part)}` | {part.questions:,} | {part.left_out.total():,} |")
    return _README.format(
        how_checked=manifest.how_checked(),
        questions=shlex.quote(f"./{example.split}/{example.part}.jsonl"),
        variable=CLIPS_VARIABLE,
        task=task_name(example.split, example.part),
        part=example.part,
        answers=shlex.quote(f"results/{example.split}/{example.part}/answers.jsonl"),
        sizes="\n".join(sizes),
        credits="\n".join(f"- {credit.line}" for credit in credits),
    )


_README = """\
# Questions on how actions are done

Each line of a split's `test.jsonl` or `validation.jsonl` asks which of two opposite adverbs fits a clip. Every row is
asked twice, once in each order. Show a model the clip in `clip_file`, the `question` and the `options`. `answer`,
`sentence` and `foil` tell the answer. {how_checked} No video is included.

In this folder, with SPLIT as the folder of the split that was exported:

```sh
adverb-mining download clips {questions} --out clips
{variable}=clips python -m lmms_eval --model MODEL --include_path . --tasks {task} --output_path results
adverb-mining evaluate SPLIT --part {part} --predictions {answers} --wording wording.toml --skip-missing
```

Any other program may answer instead of [lmms-eval](https://github.com/EvolvingLMMs-Lab/lmms-eval), in a table of `id`
and `answer`. To change the English, edit `wording.toml` and export again with `--wording`. The ids stay the same.

| Task | Questions | Rows left out, with no antonym |
|---|---|---|
{sizes}

## Credit and terms

The task is that of Doughty and Snoek, "How Do You Do It?", CVPR 2022, and adverb-mining wrote these files.

{credits}
"""
