"""Vectors for words, phrases and sentences, from a GloVe text file or a Hugging Face text encoder."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from adverb_mining.errors import InputError
from adverb_mining.extras import require_extra
from adverb_mining.io.user_file import File
from adverb_mining.resources import Source

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
_FILE_SUFFIXES = (".txt", ".vec", ".gz", ".zip")
_MAX_LINE, _MAX_TOKENS, _BATCH = 1 << 20, 256, 256


def embed(texts: Sequence[str], source: str | None) -> NDArray[np.float32]:
    """Return one vector a text, not normalised: the mean of its words' or tokens' vectors.

    With a GloVe file, unknown words are left out, and a text with no known word gets a vector of zeros.
    """
    path = Path(source or DEFAULT_ENCODER).expanduser()
    if path.is_file():
        return _from_file(texts, path)
    if path.suffix.lower() in _FILE_SUFFIXES and not path.is_dir():
        raise InputError(f"{path}: no such file of word vectors. Check the path, or give it with --word-vectors.")
    return _from_encoder(texts, lasting_name(source))


def lasting_name(source: Source | None) -> str:
    """Return a name for the source that holds in any working folder."""
    path = Path(source or DEFAULT_ENCODER).expanduser()
    return str(path.resolve()) if path.exists() else str(source or DEFAULT_ENCODER)


def _from_file(texts: Sequence[str], path: Path) -> NDArray[np.float32]:
    words = [re.findall(r"[^\W_]+", text.lower()) for text in texts]
    found, width = _read_glove(File(path), {word for one in words for word in one})
    vectors = np.zeros((len(texts), width), np.float32)
    for vector, one in zip(vectors, words, strict=True):
        if known := [found[word] for word in one if word in found]:
            vector[:] = np.mean(known, 0)
    return vectors


def _read_glove(file: File, wanted: set[str]) -> tuple[dict[str, NDArray[np.float32]], int]:
    """Parse only the wanted words' lines, and stop once all are found."""
    found: dict[str, NDArray[np.float32]] = {}
    width = 0
    with file.open_text() as text:
        for number, line in enumerate(iter(lambda: text.readline(_MAX_LINE), ""), 1):
            word, *rest = line.split(maxsplit=1) or [""]
            if not word or (width and (word not in wanted or word in found)):
                continue
            if not width and re.fullmatch(r"\s*\d+\s+\d+\s*", line):  # word2vec and fastText begin with their size
                continue
            try:
                vector = np.array("".join(rest).split(), np.float32)
            except ValueError:
                vector = np.zeros(0, np.float32)
            width = width or len(vector)
            if not width or len(vector) != width or not np.isfinite(vector).all():
                raise InputError(
                    f"{file}, line {number}: not a word followed by {width or 'its'} numbers. "
                    "Give a whole, unzipped GloVe text file, such as glove.6B.300d.txt."
                )
            if word in wanted:
                found[word] = vector
            if len(found) == len(wanted):
                break
    if not width:
        raise InputError(f"{file}: holds no word vectors. Give a GloVe text file, such as glove.6B.300d.txt.")
    return found, width


def _from_encoder(texts: Sequence[str], name: str) -> NDArray[np.float32]:
    require_extra("train", "torch", "transformers")
    import torch

    tokenizer, model = _load_encoder(name)
    vectors = np.zeros((len(texts), model.config.hidden_size), np.float32)
    order = np.argsort([len(text) for text in texts], kind="stable")  # a batch of like lengths needs little padding
    for start in range(0, len(texts), _BATCH):
        places = order[start : start + _BATCH]
        batch = [texts[place].replace("_", " ") for place in places]
        tokens = tokenizer(batch, padding=True, truncation=True, max_length=_MAX_TOKENS, return_tensors="pt")
        with torch.inference_mode():
            mask = tokens["attention_mask"][..., None]
            vectors[places] = ((model(**tokens).last_hidden_state * mask).sum(1) / mask.sum(1)).float().numpy()
    return vectors


@lru_cache(maxsize=1)
def _load_encoder(name: str) -> tuple[Any, Any]:
    from transformers import AutoModel, AutoTokenizer

    try:
        with _quiet():
            model = AutoModel.from_pretrained(name, use_safetensors=True, trust_remote_code=False)
            tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    except (OSError, ValueError) as error:
        reason = str(error).strip().partition("\n")[0].rstrip(".")
        raise InputError(
            f"{name}: not a text encoder that can be loaded ({reason}). "
            "Give --word-vectors a GloVe text file, or a Hugging Face model with safetensors weights."
        ) from None
    if tokenizer.pad_token is None or model.config.is_encoder_decoder:
        raise InputError(f"{name}: not a text encoder. Give --word-vectors one such as {DEFAULT_ENCODER}.")
    return tokenizer, model.eval()


@contextmanager
def _quiet() -> Iterator[None]:
    """transformers prints a bar and a report on each load."""
    from transformers.utils import logging

    level, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(level)
        if bars:
            logging.enable_progress_bar()
