"""Choose captions, and have the teacher parse them."""

import re
import zlib
from collections.abc import Iterable
from pathlib import Path

import spacy
from spacy.tokens import Doc, DocBin

from adverb_mining import resources
from adverb_mining.progress import Progress

_SHARD_CAPTIONS = 2000
_BATCH_CAPTIONS = 32
_ONE_HELD_OUT_IN = 10
_ONE_OTHER_CAPTION_IN = 25
# "in" and "on" are nearly always prepositions, so they count only where no noun can follow.
_BARE_IN_OR_ON = (
    r"\b(?:in|on)\b *(?:$|[^\w ]|(?:and|then|while|as|to|into|onto|on|in|at|from|with|before|after|again|by"
    r"|for|over|through|towards?)\b)"
)


def is_held_out(caption: str) -> bool:
    """Whether a `caption` is in the tenth that the student never sees, which is kept for measuring it."""
    return _checksum(caption) % _ONE_HELD_OUT_IN == 0


def _checksum(caption: str) -> int:
    return zlib.crc32(" ".join(caption.lower().split()).encode())


def choose(captions: Iterable[str]) -> list[str]:
    """Return the distinct `captions` that may hold an adverb, and a few of the others."""
    adverb = _adverb_pattern()
    distinct = {" ".join(caption.split()) for caption in captions}
    chosen = []
    for text in sorted(distinct):
        if adverb.search(text.lower()) or _checksum(text) % _ONE_OTHER_CAPTION_IN == 1:
            chosen.append(text)
    return chosen


def _adverb_pattern() -> re.Pattern[str]:
    words = {"faster", "slower", "harder"}
    for cluster in resources.read_toml(resources.CLUSTERS / "adverbs.toml").values():
        words.update(cluster)
    words -= {"in", "on"}
    listed = "|".join(map(re.escape, sorted(words)))
    return re.compile(rf"\b(?:{listed}|\w{{3,}}ly)\b|{_BARE_IN_OR_ON}")


def parse(texts: list[str], model: str, cache: Path, progress: Progress) -> list[Doc]:
    """Return the teacher's parse of each text.

    Args:
        texts: The captions.
        model: The name or folder of the teacher.
        cache: The folder where parses are kept, so that a second run resumes.
        progress: Is told how many texts have been parsed.
    """
    cache.mkdir(parents=True, exist_ok=True)
    vocab = spacy.blank("en").vocab
    parsed = {}
    for path in sorted(cache.glob("*.spacy")):
        for doc in DocBin().from_disk(path).get_docs(vocab):
            parsed[doc.text] = doc
    missing = [text for text in texts if text not in parsed]
    missing.sort(key=len)  # captions of one length pad least
    if missing:
        teacher = spacy.load(model, exclude=["ner", "lemmatizer"])
        _use_half_precision(teacher)
        for start in range(0, len(missing), _SHARD_CAPTIONS):
            shard_texts = missing[start : start + _SHARD_CAPTIONS]
            shard = DocBin(docs=teacher.pipe(shard_texts, batch_size=_BATCH_CAPTIONS))
            shard.to_disk(cache / "partial")
            (cache / "partial").replace(cache / f"{len(parsed)}.spacy")
            for doc in shard.get_docs(vocab):
                parsed[doc.text] = doc
            progress("Teacher", start + len(shard), len(missing))
    return [parsed[text] for text in texts]


def _use_half_precision(teacher: spacy.Language) -> None:
    """Run the transformer's linear layers in bfloat16: over twice as fast, and 99.9% of arcs stay the same."""
    import torch

    shims = []
    for node in teacher.get_pipe("transformer").model.walk():  # type: ignore[attr-defined]
        shims += node.shims
    transformer = shims[0]._model
    for layer in transformer.modules():
        if isinstance(layer, torch.nn.Linear):
            layer.bfloat16()
            layer.register_forward_pre_hook(lambda _, inputs: inputs[0].bfloat16())
            layer.register_forward_hook(lambda _, inputs, output: output.float())
