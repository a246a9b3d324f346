"""Vectors for words, phrases and sentences, from a GloVe text file or a Hugging Face text encoder."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from adverb_mining import defaults
from adverb_mining.errors import InputError
from adverb_mining.extras import require_extra
from adverb_mining.io.user_file import File
from adverb_mining.resources import Source
from adverb_mining.video.pretrained import quiet_loading

_FILE_SUFFIXES = (".txt", ".vec", ".gz", ".zip")
_MAX_LINE_LENGTH = 1 << 20
_MAX_TOKENS = 256
_BATCH_SIZE = 256
_NAMED_IN_ERROR = 5
_TINY = 1e-12
_WORD = re.compile(r"[^\W_]+")
_SIZE_HEADER = re.compile(r"\s*\d+\s+\d+\s*")  # word2vec and fastText files begin with their size


def embed(texts: Sequence[str], source: str | None) -> NDArray[np.float32]:
    """Return one vector for each text, not normalised: the mean of its words' or tokens' vectors.

    Args:
        texts: Words, phrases or sentences.
        source: A GloVe text file, a Hugging Face text encoder, or None for the default encoder. With a file,
            unknown words are left out, and a text with no known word gets a vector of zeros.
    """
    name = absolute_name(source)
    if Path(name).is_file():
        return _from_file(texts, Path(name))
    return _from_encoder(texts, name)


def known_vectors(texts: list[str], source: str) -> NDArray[np.float32]:
    """Return the texts' vectors from a source, and refuse a text that it has none for."""
    vectors = embed(texts, source)
    unknown = [text for text, vector in zip(texts, vectors, strict=True) if not vector.any()]
    if unknown:
        named = ", ".join(map(repr, unknown[:_NAMED_IN_ERROR]))
        raise InputError(f"{source}: has no vector for {named}. Add a line for each, or give other `word_vectors`.")
    return vectors


def unit_vectors(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    """Return each of some `vectors` scaled to a length of 1. One of zeros stays as it is."""
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors / np.maximum(lengths, _TINY)


def absolute_name(source: Source | None) -> str:
    """Return a name for the source that holds in any working folder, and refuse a file that is not there."""
    name = source or defaults.TEXT_ENCODER
    path = Path(name).expanduser()
    if path.exists():
        return str(path.resolve())
    if path.suffix.lower() in _FILE_SUFFIXES:
        raise InputError(f"{path}: no such file of word vectors. Check the path, or give it with `word_vectors`.")
    return str(name)


def _from_file(texts: Sequence[str], path: Path) -> NDArray[np.float32]:
    words_of_texts = [_WORD.findall(text.lower()) for text in texts]
    word_vectors, width = _read_glove(File(path), set().union(*words_of_texts))
    vectors = np.zeros((len(texts), width), np.float32)
    for row, words in enumerate(words_of_texts):
        known = [word_vectors[word] for word in words if word in word_vectors]
        if known:
            vectors[row] = np.mean(known, 0)
    return vectors


def _read_glove(file: File, wanted: set[str]) -> tuple[dict[str, NDArray[np.float32]], int]:
    """Return the wanted words' vectors, and their width. Only the first line and those words' lines are parsed."""
    vectors: dict[str, NDArray[np.float32]] = {}
    width = 0
    with file.open_text() as text:
        lines = iter(partial(text.readline, _MAX_LINE_LENGTH), "")
        for number, line in enumerate(lines, 1):
            fields = line.split(maxsplit=1)
            if not fields:
                continue
            word = fields[0]
            if width and (word not in wanted or word in vectors):
                continue
            if not width and _SIZE_HEADER.fullmatch(line):
                continue
            vector = _parse_vector(line, width, f"{file}, line {number}")
            width = len(vector)
            if word in wanted:
                vectors[word] = vector
            if len(vectors) == len(wanted):
                break
    if not width:
        raise InputError(f"{file}: holds no word vectors. Give a GloVe text file, such as glove.6B.300d.txt.")
    return vectors, width


def _parse_vector(line: str, width: int, place: str) -> NDArray[np.float32]:
    """Return the numbers after a line's word. A width of 0 allows any number of them."""
    with suppress(ValueError):
        vector = np.array(line.split()[1:], np.float32)
        if len(vector) and width in (0, len(vector)) and np.isfinite(vector).all():
            return vector
    raise InputError(
        f"{place}: not a word followed by {width or 'its'} numbers. "
        "Give a whole, unzipped GloVe text file, such as glove.6B.300d.txt."
    )


def _from_encoder(texts: Sequence[str], name: str) -> NDArray[np.float32]:
    require_extra("train", "torch", "transformers")
    import torch

    tokenizer, model = _load_encoder(name)
    vectors = np.zeros((len(texts), model.config.hidden_size), np.float32)
    order = np.argsort([len(text) for text in texts], kind="stable")  # a batch of like lengths needs little padding
    for start in range(0, len(texts), _BATCH_SIZE):
        rows = order[start : start + _BATCH_SIZE]
        batch = [texts[row].replace("_", " ") for row in rows]
        tokens = tokenizer(batch, padding=True, truncation=True, max_length=_MAX_TOKENS, return_tensors="pt")
        with torch.inference_mode():
            mask = tokens["attention_mask"][..., None]
            summed = (model(**tokens).last_hidden_state * mask).sum(1)
            vectors[rows] = (summed / mask.sum(1)).float().numpy()
    return vectors


@lru_cache(maxsize=1)
def _load_encoder(name: str) -> tuple[Any, Any]:
    from transformers import AutoModel, AutoTokenizer

    try:
        with quiet_loading():
            model = AutoModel.from_pretrained(name, use_safetensors=True, trust_remote_code=False)
            tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    except (OSError, ValueError) as error:
        reason = str(error).strip().partition("\n")[0].rstrip(".")
        raise InputError(
            f"{name}: not a text encoder that can be loaded ({reason}). "
            "Give `word_vectors` a GloVe text file, or a Hugging Face model with safetensors weights."
        ) from None
    if tokenizer.pad_token is None or model.config.is_encoder_decoder:
        raise InputError(f"{name}: not a text encoder. Give `word_vectors` one such as {defaults.TEXT_ENCODER}.")
    return tokenizer, model.eval()
