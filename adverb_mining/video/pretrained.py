"""Load a model of transformers: whole, quietly, and without running any code of its own."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from adverb_mining.errors import AdverbMiningError, InputError

_LONGEST_REASON = 200


def load_model(folder: Path) -> tuple[Any, bool]:
    """Return the model in a folder, ready for inference, and whether its pooler has weights."""
    import torch
    from transformers import AutoModel

    with quiet_loading():
        model, loading_info = AutoModel.from_pretrained(
            folder, use_safetensors=True, trust_remote_code=False, dtype=torch.float32, output_loading_info=True
        )
    # A classifier's checkpoint has no pooler, and transformers would fill one with random numbers.
    missing = sorted(loading_info["missing_keys"])
    for name in missing:
        if not name.startswith("pooler."):
            raise ValueError(f"its weights lack {name}")
    return model.eval(), not missing


@contextmanager
def refusing_failure(what: str, fix: str) -> Iterator[None]:
    """Turn any failure of a model into an error that says `what` went wrong, its cause, and the `fix`."""
    try:
        yield
    except AdverbMiningError:
        raise
    except Exception as error:  # each kind of model fails in its own way
        first_line = str(error).strip().partition("\n")[0]
        raise InputError(f"{what} ({type(error).__name__}: {first_line[:_LONGEST_REASON]}). {fix}.") from None


@contextmanager
def quiet_loading() -> Iterator[None]:
    """Silence the bar and the report that transformers prints on each load."""
    from transformers.utils import logging

    level = logging.get_verbosity()
    had_bars = logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(level)
        if had_bars:
            logging.enable_progress_bar()
