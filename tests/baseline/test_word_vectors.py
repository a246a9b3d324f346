import gzip

import numpy as np
import pytest
import torch

from adverb_mining import InputError
from adverb_mining.baseline.word_vectors import embed

GLOVE = "the 0 1\ncook 2 0\n. . . 9 9\nslowly 0 4\ncook 7 7\n"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("plain.txt", GLOVE.encode()),
        ("windows.txt", GLOVE.replace("\n", " \r\n").encode("utf-8-sig")),
        ("fasttext.vec", f"5 2\n{GLOVE}".encode()),
        ("packed.txt.gz", gzip.compress(GLOVE.encode())),
    ],
)
def test_a_text_gets_the_mean_of_its_known_words(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    vectors = embed(["Cook", "cook_slowly!", "zzz the", "zzz", ""], str(tmp_path / name))
    assert vectors.dtype == np.float32
    assert vectors.tolist() == [[2, 0], [1, 2], [0, 1], [0, 0], [0, 0]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"the 0 1\ncook 2\n", "line 2: not a word followed by 2 numbers"),
        (b"the 0 1\ncook nan 1\n", "line 2"),
        (b"PK\x03\x04\xff\xfe binary\n", "not UTF-8"),
        (b"\n", "holds no word vectors"),
        (None, "no such file"),
    ],
)
def test_a_bad_file_is_named(tmp_path, content, message):
    if content:
        (tmp_path / "glove.txt").write_bytes(content)
    with pytest.raises(InputError, match=message):
        embed(["cook"], str(tmp_path / "glove.txt"))


def test_an_encoder_ignores_padding_and_its_pickles_are_never_loaded(tmp_path):
    from transformers import BertConfig, BertModel, BertTokenizer

    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "cook", "slowly"]
    config = BertConfig(vocab_size=7, hidden_size=8, num_hidden_layers=1, num_attention_heads=2, intermediate_size=8)
    safe = tmp_path / "safe"
    pickled = tmp_path / "pickled"
    for folder in (safe, pickled):
        BertTokenizer({word: number for number, word in enumerate(words)}).save_pretrained(folder)
    model = BertModel(config)
    model.save_pretrained(safe)
    config.save_pretrained(pickled)
    torch.save(model.state_dict(), pickled / "pytorch_model.bin")

    together = embed(["cook slowly slowly", "cook", "slowly"], str(safe))
    np.testing.assert_allclose(together[1], embed(["cook"], str(safe))[0], atol=1e-5)
    assert not np.allclose(together[1], together[2])
    with pytest.raises(InputError, match="safetensors"):
        embed(["cook"], str(pickled))
