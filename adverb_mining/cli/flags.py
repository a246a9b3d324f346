"""Show the Python keywords of a message as the flags that a command takes."""

import re
from collections.abc import Iterator

import click

from adverb_mining.cli.options import COLUMN_OPTIONS

_KEYWORD = re.compile(r'`(?P<keyword>\w+)(?:\["(?P<field>\w+)"\])?(?:=(?P<value>[^`]+))?`')


def with_flags(message: str) -> str:
    """Turn `out` into --out, `method="em"` into --method em, and `columns["caption"]` into --caption-column."""
    if "`" not in message:
        return message
    context = click.get_current_context()
    # Where two commands spell a keyword differently, the running one has the last say.
    every_option = [*_options_of(context.find_root().command), *_options_of(context.command)]
    options = {option.name: option for option in every_option}

    def spelled(match: re.Match[str]) -> str:
        if match["field"] in COLUMN_OPTIONS:
            flag = COLUMN_OPTIONS[match["field"]].flag
        elif match["keyword"] in options:
            option = options[match["keyword"]]
            if match["value"] == "False" and option.secondary_opts:
                return option.secondary_opts[0]
            flag = option.opts[0]
        else:
            return match[0]
        if match["value"] in (None, "True"):
            return flag
        value = match["value"].strip("\"'") or '""'
        return f"{flag} {value}"

    return _KEYWORD.sub(spelled, message)


def _options_of(command: click.Command) -> Iterator[click.Option]:
    """Every option. A message may name an option of another command."""
    for parameter in command.params:
        if isinstance(parameter, click.Option):
            yield parameter
    if isinstance(command, click.Group):
        for subcommand in command.commands.values():
            yield from _options_of(subcommand)
