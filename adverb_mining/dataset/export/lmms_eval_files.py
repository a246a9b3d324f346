"""The files that make a split's questions a task of lmms-eval."""

import json
import re
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path

from adverb_mining.dataset.export import lmms_eval_task
from adverb_mining.dataset.questions import replies
from adverb_mining.io import file_stems

_FOLDER = "lmms-eval"
_CODE = {"task.py": lmms_eval_task.__file__, "replies.py": replies.__file__, "file_stems.py": file_stems.__file__}


def task_name(split: str, part: str) -> str:
    """Return the task's name for a `part` of a `split`. lmms-eval would take a comma or a star for a list of tasks."""
    return f"adverbs_{part}_" + re.sub(r"[^\w.-]", "_", split)


def write_tasks(split: str, parts: Iterable[str], stage: Callable[[str], Path]) -> None:
    """Write a task for each of the `parts` of a `split`, with its code, at the places that `stage` gives."""
    for name, source in _CODE.items():
        shutil.copyfile(source, stage(f"{split}/{_FOLDER}/{name}"))
    for part in parts:
        name = json.dumps(task_name(split, part), ensure_ascii=False)  # any JSON string is one in YAML
        stage(f"{split}/{_FOLDER}/{part}.yaml").write_text(_TASK.format(name=name, part=part), encoding="utf-8")


_TASK = """\
task: {name}
dataset_path: json
dataset_kwargs:
  data_files:
    {part}: !function task.{part}_file
test_split: {part}
output_type: generate_until
process_docs: !function task.process_docs
doc_to_visual: !function task.doc_to_visual
doc_to_text: !function task.doc_to_text
doc_to_target: answer
process_results: !function task.process_results
generation_kwargs:
  max_new_tokens: 32
  temperature: 0
  do_sample: false
lmms_eval_specific_kwargs:
  default:
    pre_prompt: ""
    post_prompt: "\\nReply with the letter of the right option."
metric_list:
  - metric: accuracy
    aggregation: !function task.{part}_accuracy
    higher_is_better: true
  - metric: unreadable
    aggregation: mean
    higher_is_better: false
metadata:
  version: 1
"""
