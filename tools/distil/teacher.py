"""Choose captions, and have the teacher parse them."""

import re
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import spacy
from spacy.tokens import Doc, DocBin

from adverb_mining import resources
from adverb_mining.progress import Progress

_SHARD = 2000
_ONE_OTHER_CAPTION_IN = 25
# "in" and "on" are nearly always prepositions, so they count only where no noun can follow.
_BARE_IN_OR_ON = (
    r"\b(?:in|on)\b *(?:$|[^\w ]|(?:and|then|while|as|to|into|onto|on|in|at|from|with|before|after|again|by"
    r"|for|over|through|towards?)\b)"
)


def is_held_out(caption: str) -> bool:
    """Whether the caption is in the tenth that the student never sees, which is kept for measuring it."""
    return zlib.crc32(" ".join(caption.lower().split()).encode()) % 10 == 0


def choose(captions: Iterable[str]) -> list[str]:
    """Return the distinct captions that may hold an adverb, and a few of the others."""
    clusters = resources.read_toml(resources.CLUSTERS / "adverbs.toml")
    words = sorted({word for words in clusters.values() for word in words} - {"in", "on"})
    adverb = re.compile(rf"\b(?:{'|'.join(map(re.escape, words))}|faster|slower|harder|\w{{3,}}ly)\b|{_BARE_IN_OR_ON}")
    return [
        text
        for text in sorted({" ".join(caption.split()) for caption in captions})
        if adverb.search(text.lower()) or zlib.crc32(text.lower().encode()) % _ONE_OTHER_CAPTION_IN == 1
    ]


def parse(texts: list[str], model: str, cache: Path, progress: Progress) -> list[Doc]:
    """Return the teacher's parse of each text. Parses are kept in `cache`, so a second run resumes."""
    cache.mkdir(parents=True, exist_ok=True)
    vocab = spacy.blank("en").vocab
    shards = sorted(cache.glob("*.spacy"))
    parsed = {doc.text: doc for shard in shards for doc in DocBin().from_disk(shard).get_docs(vocab)}
    # Captions of one length pad least.
    missing = sorted((text for text in texts if text not in parsed), key=len)
    if missing:
        teacher = spacy.load(model, exclude=["ner", "lemmatizer"])
        _use_half_precision(teacher)
        for start in range(0, len(missing), _SHARD):
            shard = DocBin(docs=teacher.pipe(missing[start : start + _SHARD], batch_size=32))
            shard.to_disk(cache / "partial")
            (cache / "partial").replace(cache / f"{len(parsed)}.spacy")
            parsed |= {doc.text: doc for doc in shard.get_docs(vocab)}
            progress("Teacher", start + len(shard), len(missing))
    return [parsed[text] for text in texts]


def _use_half_precision(teacher: spacy.Language) -> None:
    """Run the transformer's linear layers in bfloat16: over twice as fast, and 99.9% of arcs stay the same."""
    import torch

    shims: list[Any] = [shim for node in teacher.get_pipe("transformer").model.walk() for shim in node.shims]  # type: ignore[attr-defined]
    for layer in shims[0]._model.modules():
        if isinstance(layer, torch.nn.Linear):
            layer.bfloat16()
            layer.register_forward_pre_hook(lambda _, inputs: inputs[0].bfloat16())
            layer.register_forward_hook(lambda _, inputs, output: output.float())
