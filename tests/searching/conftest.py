import numpy as np
import pytest

TOPICS = [
    "horse pony",
    "riding ride rides",
    "race competition",
    "stir stirring mix",
    "pot",
    "slowly quickly fast",  # antonyms share a vector, as they nearly do in GloVe
    "guitar",
    "turn",
    "tap light",
    "tax",
    "saddle stable rodeo equine",
]


@pytest.fixture(scope="session")
def glove(tmp_path_factory):
    """The words of a topic are close, and other words are unrelated."""
    rng = np.random.default_rng(0)
    lines = []
    for topic, words in zip(np.eye(len(TOPICS)), TOPICS, strict=True):
        for word in words.split():
            lines.append(" ".join([word, *map(str, topic + rng.normal(0, 0.02, len(TOPICS)))]))
    path = tmp_path_factory.mktemp("vectors") / "glove.txt"
    path.write_text("\n".join(lines))
    return str(path)
