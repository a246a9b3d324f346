"""Every command of the command line."""

import click

from adverb_mining.cli import main


def all_commands(group=main):
    """Each command that is not a group, by its words, such as "audit sample"."""
    commands = {}
    for name, command in group.commands.items():
        if isinstance(command, click.Group):
            for words, subcommand in all_commands(command).items():
                commands[f"{name} {words}"] = subcommand
        else:
            commands[name] = command
    return commands
