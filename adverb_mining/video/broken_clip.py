"""The fault of one clip, which a run reports and carries on from."""

from adverb_mining.errors import InputError


class BrokenClip(InputError):
    """One clip cannot be used. The message says what is wrong, in words that follow the file's name."""
