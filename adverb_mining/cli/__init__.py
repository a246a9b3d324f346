"""The commands. Each is a thin wrapper, and heavy imports happen only once one runs."""

from typing import Any

import click

from adverb_mining import __version__
from adverb_mining.cli import (
    audit,
    baseline,
    check,
    clean,
    clips,
    clusters,
    compare,
    consensus,
    datasets,
    download,
    export,
    features,
    published,
    results,
    search,
)
from adverb_mining.cli.display import showing_notices
from adverb_mining.cli.flags import with_flags
from adverb_mining.errors import AdverbMiningError


class _Main(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            with showing_notices():
                return super().invoke(ctx)
        except AdverbMiningError as error:
            raise click.ClickException(_one_line(with_flags(str(error)))) from None
        except BrokenPipeError:
            raise
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(_one_line(f"{place}{error.strerror or error}.")) from None


def _one_line(text: str) -> str:
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


@click.group(
    cls=_Main,
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True, "max_content_width": 100},
)
@click.version_option(__version__)
def main() -> None:
    """Turn video captions into datasets of how actions are done.

    To start: adverb-mining build sample --out out/
    """


audit.audit.add_command(consensus.consensus)
for _module in (datasets, export, clusters, check, clean, compare, clips, features, baseline, results, search):
    for _command in _module.COMMANDS:
        main.add_command(_command)
for _command in (*published.DOWNLOADS, *clips.DOWNLOADS):
    download.download.add_command(_command)
main.add_command(audit.audit)
main.add_command(download.download)
