"""The command that distils the bundled parser. `make parser` runs it."""

from pathlib import Path

import click

from adverb_mining import resources
from adverb_mining.corpora.clip_columns import TableOptions
from adverb_mining.corpora.locating import locate
from adverb_mining.corpora.sources import read_corpora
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
    excluded = set()
    if exclude:
        excluded = {text.lower() for text in teacher.choose(_read_captions(exclude))}
    training = []
    held_out = []
    for text in teacher.choose(_read_captions(source)):
        if text.lower() in excluded:
            continue
        if teacher.is_held_out(text):
            held_out.append(text)
        else:
            training.append(text)
    stride = max(1, len(held_out) // _HELD_OUT_PARSES)
    parses = teacher.parse(training + held_out[::stride], model, work / "teacher", _show_progress)
    train_student(parses[: len(training)], parses[len(training) :], work, resources.PARSER)


def _read_captions(names: tuple[str, ...]) -> list[str]:
    captions = []
    for reading in read_corpora(locate(names), TableOptions()):
        for batch in reading.batches():
            captions += batch["caption"].to_pylist()
    return captions


def _show_progress(task: str, done: int, total: int | None) -> None:
    click.echo(f"{task}: {done} of {total}")


if __name__ == "__main__":
    main()
