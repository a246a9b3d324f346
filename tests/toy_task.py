"""A tiny split in the authors' layout, with features that plainly show each clip's action and adverbs."""

import itertools
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

import adverb_mining
from adverb_mining.baseline.models import METHODS, model_class

ACTIONS = ["cook", "run", "throw"]
ANTONYMS = [("quickly", "slowly"), ("upwards", "downwards")]
ADVERBS = list(itertools.chain(*ANTONYMS))
WIDTH = 12
QUICK = {"epochs": 20, "dimension": 16, "learning_rate": 0.01, "rate_cut": 1.0, "batch_size": 16}
NOISE_OF_VIEW = {"plain": 0.2, "weak": 0.25, "strong": 0.4, "fast": 0.2}


@dataclass
class Toy:
    folder: Path

    def __post_init__(self):
        self.split = self.folder / "seen"
        self.features = self.folder / "features"
        self.glove = self.folder / "glove.txt"

    def rows(self, part):
        return pd.read_csv(self.split / f"{part}.csv")

    def train(self, out, **settings):
        """Train briefly. With no method, the quick settings choose the paper's."""
        quick = QUICK
        if settings.get("method") in METHODS:
            quick = {name: value for name, value in QUICK.items() if name in model_class(settings["method"]).defaults}
        inputs = {"split": self.split, "features": self.features, "word_vectors": self.glove}
        return adverb_mining.train(out=out, **inputs | quick | settings)


def make_toy(folder):
    """Two clips share each video. "simmer" is a word close to "cook" that the split lacks."""
    toy = Toy(folder)
    toy.split.mkdir(parents=True)
    rng = np.random.default_rng(0)
    clips = []
    for part, count in (("train", 4), ("unlabelled", 8), ("test", 4)):
        rows = []
        for number, (turn, action, adverb) in enumerate(itertools.product(range(count), ACTIONS, ADVERBS)):
            clip_id = f"{part}-{action}-{adverb}-{number}"
            rows.append((clip_id, f"{part}-video-{number // 2}", action, adverb))
            signal = _signal(action, adverb, turn)
            shape = (rng.integers(2, 6), WIDTH)
            clips.append((clip_id, {view: rng.normal(signal, noise, shape) for view, noise in NOISE_OF_VIEW.items()}))
        columns = ["clip_id", "youtube_id", "clustered_action", "clustered_adverb"]
        pd.DataFrame(rows, columns=columns).to_csv(toy.split / f"{part}.csv", index=False)
    adverb_mining.write_store(toy.features, clips, {"motion": WIDTH}, {})
    words = dict(zip(ACTIONS, rng.normal(size=(len(ACTIONS), 10)), strict=True))
    words["simmer"] = words["cook"] + 0.1
    words |= zip(ADVERBS, rng.normal(size=(len(ADVERBS), 10)), strict=True)
    toy.glove.write_text("".join(f"{word} {' '.join(map(str, vector))}\n" for word, vector in words.items()))
    return toy


def stop_at(epoch):
    def progress(task, done, total):
        if done == epoch:
            raise KeyboardInterrupt

    return progress


def _signal(action, adverb, turn):
    """A column for each action and for each pair of antonyms. The pair that is not labelled alternates."""
    columns = [2.0 if other == action else 0.0 for other in ACTIONS]
    for pair in ANTONYMS:
        side = pair.index(adverb) if adverb in pair else turn % 2
        columns.append(2 if side == 0 else -2)
    return np.resize(columns, WIDTH)
