"""Train the student, and pack it small."""

import json
import shutil
from pathlib import Path

import spacy
from spacy.cli.train import train
from spacy.tokens import Doc, DocBin
from thinc.api import use_ops

from adverb_mining.mining.spacy_parser import BUNDLED_NAME
from tools.distil.augment import augment

CONFIG = Path(__file__).with_name("student.cfg")


def train_student(parses: list[Doc], held_out: list[Doc], work: Path, out: Path, steps: int | None = None) -> None:
    """Train a tagger and parser on the teacher's parses, and replace the pipeline in `out` with it.

    Args:
        parses: The parses to learn from.
        held_out: The parses that choose the checkpoint.
        work: The folder for training data and checkpoints.
        out: The folder of the finished pipeline.
        steps: How many steps to train for, in place of the number in student.cfg.
    """
    DocBin(docs=augment(parses)).to_disk(work / "train.spacy")
    DocBin(docs=augment(held_out)).to_disk(work / "dev.spacy")
    untrained = spacy.util.load_model_from_config(spacy.util.load_config(CONFIG), auto_fill=True)
    untrained.config.to_disk(work / "student.cfg")
    overrides: dict[str, str | int] = {"paths.train": str(work / "train.spacy"), "paths.dev": str(work / "dev.spacy")}
    if steps:
        overrides["training.max_steps"] = steps
        overrides["training.eval_frequency"] = steps
    with use_ops("numpy", use_blis=False):
        train(work / "student.cfg", work / "student", overrides=overrides)
    _pack(work / "student" / "model-best", out, captions=len(parses))


def _pack(trained: Path, out: Path, captions: int) -> None:
    nlp = spacy.load(trained)
    nlp.config["paths"].update(train=None, dev=None)
    scores = {name: round(nlp.meta["performance"][name], 4) for name in ("tag_acc", "dep_uas", "dep_las")}
    nlp.meta.update(
        name=BUNDLED_NAME,
        version="1.0.0",
        description=f"Tagger and parser for lower-case video captions, distilled from {captions:,} parses",
        license="MIT",
        spacy_version=">=3.8.0,<3.9.0",
        performance=scores,
    )
    shutil.rmtree(out, ignore_errors=True)
    nlp.to_disk(out)
    # The string store holds every word seen in training. The weights are hashed, and need only the labels.
    labels = []
    for component_labels in nlp.pipe_labels.values():
        labels += component_labels
    (out / "vocab" / "strings.json").write_text(json.dumps(sorted(labels)), encoding="utf-8")
