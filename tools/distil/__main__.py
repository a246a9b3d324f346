"""`make parser` runs this."""

from pathlib import Path

import click

from adverb_mining import resources
from adverb_mining.corpora import sources
from tools.distil import teacher
from tools.distil.student import train_student

_HELD_OUT_PARSES = 2000


@click.command()
@click.argument("source", nargs=-1, required=True)
@click.option("--teacher", "model", default="en_core_web_trf", help="Name or folder of the teacher.")
@click.option("--exclude", multiple=True, help="Captions to keep from the student, such as a labelled set.")
@click.option("--work", type=Path, default="build/parser", help="Folder for parses and checkpoints.")
def main(source: tuple[str, ...], model: str, exclude: tuple[str, ...], work: Path) -> None:
    """Distil the bundled parser from the captions of each SOURCE, and replace it."""
    excluded = {text.lower() for text in teacher.choose(_captions(exclude))} if exclude else set()
    chosen = [text for text in teacher.choose(_captions(source)) if text.lower() not in excluded]
    training = [text for text in chosen if not teacher.is_held_out(text)]
    held_out = [text for text in chosen if teacher.is_held_out(text)]
    held_out = held_out[:: max(1, len(held_out) // _HELD_OUT_PARSES)]
    parses = teacher.parse(training + held_out, model, work / "teacher", lambda *state: click.echo(state))
    train_student(parses[: len(training)], parses[len(training) :], work, resources.PARSER)


def _captions(names: tuple[str, ...]) -> list[str]:
    batches = (batch for reading in sources.read(sources.locate(names)) for batch in reading.batches())
    return [text for batch in batches for text in batch["caption"].to_pylist()]


if __name__ == "__main__":
    main()
