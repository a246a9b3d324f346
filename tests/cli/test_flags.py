"""A message names a keyword in Python, and the flag on the command line."""

import click
import pytest

import adverb_mining
from adverb_mining.cli import main
from adverb_mining.cli.flags import with_flags


def test_an_error_names_the_keyword_in_python_and_the_flag_on_the_command_line(tmp_path, cli):
    with pytest.raises(adverb_mining.InputError) as raised:
        adverb_mining.predict(tmp_path, min_confidence=2.0)
    message = str(raised.value)
    assert "`min_confidence`" in message
    assert "--" not in message

    shown = cli("predict", tmp_path, "--min-confidence", 2, code=1)
    assert shown == f"Error: {message.replace('`min_confidence`', '--min-confidence')}\n"


@pytest.mark.parametrize(
    ("in_python", "on_the_command_line"),
    [
        ("Give another `out`, or `replace=True`.", "Give another --out, or --replace."),
        ("`only_clips`", "--only-clips"),
        ("`from_`", "--from"),
        ('`method="majority"`', "--method majority"),
        ("`limit=0`", "--limit 0"),
        ('`columns["clip_id"]`', "--clip-column"),
        ('`columns["youtube_id"]=""`', '--video-column ""'),
        ("`no_such_keyword`", "`no_such_keyword`"),
    ],
)
def test_keywords_become_flags(in_python, on_the_command_line):
    with click.Context(main):
        assert with_flags(in_python) == on_the_command_line
