"""Train the student, and pack it small."""

import json
import shutil
from pathlib import Path

import spacy
from spacy.cli.train import train
from spacy.tokens import Doc, DocBin
from thinc.api import use_ops

from tools.distil.augment import lessons

CONFIG = Path(__file__).with_name("student.cfg")


def train_student(parses: list[Doc], held_out: list[Doc], work: Path, out: Path, steps: int | None = None) -> None:
    DocBin(docs=lessons(parses)).to_disk(work / "train.spacy")
    DocBin(docs=lessons(held_out)).to_disk(work / "dev.spacy")
    overrides = {f"paths.{part}": str(work / f"{part}.spacy") for part in ("train", "dev")}
    config = spacy.util.load_model_from_config(spacy.util.load_config(CONFIG), auto_fill=True).config
    config.to_disk(work / "student.cfg")
    schedule = {"training.max_steps": steps, "training.eval_frequency": steps} if steps else {}
    with use_ops("numpy", use_blis=False):
        train(work / "student.cfg", work / "student", overrides=overrides | schedule)
    _pack(work / "student" / "model-best", out, captions=len(parses))


def _pack(trained: Path, out: Path, captions: int) -> None:
    nlp = spacy.load(trained)
    nlp.config["paths"].update(train=None, dev=None)
    scores = {name: round(nlp.meta["performance"][name], 4) for name in ("tag_acc", "dep_uas", "dep_las")}
    nlp.meta.update(
        name="adverb_mining_captions",
        version="1.0.0",
        description=f"Tagger and parser for lower-case video captions, distilled from {captions:,} parses",
        license="MIT",
        spacy_version=">=3.8.0,<3.9.0",
        performance=scores,
    )
    shutil.rmtree(out, ignore_errors=True)
    nlp.to_disk(out)
    # The string store holds every word seen in training. The weights are hashed, and need only the labels.
    labels = sorted(label for labels in nlp.pipe_labels.values() for label in labels)
    (out / "vocab" / "strings.json").write_text(json.dumps(labels), encoding="utf-8")
