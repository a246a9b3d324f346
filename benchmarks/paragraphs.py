"""Inputs for timing the miner: long paragraphs made from real ones, and KIT-ML."""

import json
import random
import re
from pathlib import Path

import pandas as pd
from captions import COLUMNS

_SPARE_WORDS = 10


def kit_ml(data: Path) -> pd.DataFrame:
    """Return every description of KIT-ML in `data`."""
    rows = []
    for clip_id, motion in json.loads((data / "descriptions/kit-ml.json").read_bytes()).items():
        rows += [(clip_id, annotation["text"]) for annotation in motion["annotations"]]
    return pd.DataFrame(rows, columns=COLUMNS)


def dream_1k(data: Path) -> list[str]:
    """Return the paragraphs of DREAM-1K in `data`."""
    chats = pd.read_json(data / "descriptions/dream-1k.jsonl", lines=True).messages
    return [answer["content"][0]["reference"] for _, answer in chats]


def activitynet(data: Path) -> list[str]:
    """Return a paragraph for each video of ActivityNet Captions in `data`: its sentences in order."""
    paragraphs = []
    for path in sorted((data / "captions/activitynet").glob("*.json")):
        for video in json.loads(path.read_bytes()).values():
            paragraphs.append(" ".join(map(str.strip, video["sentences"])))
    return paragraphs


def long_paragraphs(real: list[str], count: int, words: int) -> pd.DataFrame:
    """Return `count` paragraphs of about so many `words`, each joined from `real` ones drawn at random.

    The miner parses a repeated sentence only once. So that this saves it nothing, one "a" or "the" of each sentence is
    followed by a made-up word, or the sentence starts with one.
    """
    rng = random.Random(0)
    rows = []
    for number in range(count):
        sentences: list[str] = []
        length = 0
        while length < words - _SPARE_WORDS:
            for sentence in re.split(r"(?<=\.)\s+", rng.choice(real).strip()):
                if length < words - _SPARE_WORDS:
                    sentences.append(_made_distinct(sentence, rng))
                    length += len(sentences[-1].split())
        rows.append((f"clip{number}", " ".join(sentences)))
    return pd.DataFrame(rows, columns=COLUMNS)


def unpunctuated(captions: pd.DataFrame) -> pd.DataFrame:
    """Return the `captions` in lower case, with no full stop, comma or semicolon."""
    return captions.assign(caption=captions.caption.str.lower().str.replace("[.,;]", "", regex=True))


def _made_distinct(sentence: str, rng: random.Random) -> str:
    # Three syllables give 125,000 words: enough to tell a sentence's copies apart.
    word = "".join(rng.choice("bdfgklmnpt") + rng.choice("aeiou") for _ in range(3))
    changed, places = re.subn(r"\b(?:[Aa]|[Tt]he) ", rf"\g<0>{word} ", sentence, count=1)
    return changed if places else f"{word.title()}, {sentence}"
