"""Where PyTorch runs."""

from typing import Any

import torch

from adverb_mining import defaults
from adverb_mining.errors import InputError


def choose_device(name: str | None) -> Any:
    """Return the PyTorch device of this name. "auto", or no name, is a GPU if there is one, and else the CPU."""
    if name in (None, defaults.DEVICE):
        return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    try:
        # A name can be valid and still not work, which only moving a tensor there and back shows.
        return torch.zeros(1, device=name).cpu().to(name).device
    except (RuntimeError, AssertionError, ImportError):
        raise InputError(f'PyTorch has no device {name!r} here. Give `device="cpu"`, or leave it out.') from None
