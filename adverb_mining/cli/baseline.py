"""The commands that train, score and use the baseline."""

from __future__ import annotations

import json
from functools import partial
from typing import TYPE_CHECKING, Any

import click

import adverb_mining
from adverb_mining import defaults
from adverb_mining.baseline.settings import LAST, SettingSpec, setting_specs
from adverb_mining.cli import options
from adverb_mining.cli.display import plain, progress_bars, say, table
from adverb_mining.cli.evaluation_display import show_details, show_summary
from adverb_mining.cli.flags import with_flags
from adverb_mining.cli.results import show_tables

if TYPE_CHECKING:
    from adverb_mining.baseline.predictions import Predictions
    from adverb_mining.baseline.training_run import Trained

_SHOWN_PREDICTIONS = 60


def _setting_option(spec: SettingSpec) -> Any:
    flag = "--" + spec.name.replace("_", "-")
    text = f"{spec.meaning}  [default: {spec.derived}]" if spec.derived else spec.meaning
    option = partial(click.option, flag, default=spec.default, help=text)
    if spec.name == "method":
        text = f"{spec.meaning} One of {', '.join(spec.choices)}.  [default: {spec.derived}]"
        return option(multiple=True, metavar="NAME", help=text)
    if spec.choices:
        return option(type=click.Choice(spec.choices))
    if spec.kind is bool:
        return option(is_flag=True)
    return option(type=spec.kind, metavar="N" if spec.kind is int else "X")


_target_features = click.option(
    "--target-features", metavar="FOLDER", help="The store of the test and action-only clips, if it is another."
)
_skip_missing = click.option(
    "--skip-missing", is_flag=True, help="Leave out the rows that have no features, prediction or answer."
)
_using_a_run = options.together(
    click.option("--features", metavar="FOLDER", help="A feature store.  [default: the run's]"),
    click.option("--word-vectors", metavar="FILE_OR_NAME", help="The run's word vectors, if they have moved."),
    _skip_missing,
    options.device,
    options.threads,
    options.as_json,
)


@click.command()
@click.argument("split", metavar="SPLIT_FOLDER")
@click.option("--features", required=True, metavar="FOLDER", help="A feature store.")
@click.option("--out", required=True, metavar="RUN", help="Where the run goes, or the runs.")
@click.option("--seeds", type=int, metavar="N", help="Train each method with N seeds, counting up from --seed.")
@_target_features
@click.option(
    "--word-vectors",
    metavar="FILE_OR_NAME",
    help=f"A GloVe text file, or a Hugging Face text encoder.  [default: {defaults.TEXT_ENCODER}]",
)
@click.option("--allow-seen-videos", is_flag=True, help="Train even if much of the test part is in the others.")
@click.option("--replace", is_flag=True, help="Start afresh, in place of the run that is there.")
@options.together(_skip_missing, options.device, options.threads, *map(_setting_option, setting_specs()))
def train(**settings: Any) -> None:
    """Train a model to tell how actions are done.

    The same command resumes a run that was cut short.
    """
    with progress_bars() as progress:
        trained = adverb_mining.train(**settings, progress=progress, notify=_say_on_stderr)
    if isinstance(trained, list):
        show_tables(adverb_mining.results([run.folder for run in trained]))
        return
    show_summary(trained.test)
    say()
    say(f"{trained.folder} has {_what_was_chosen(trained)}.")


@click.command()
@click.argument("split", metavar="SPLIT_FOLDER")
@click.option("--run", metavar="RUN", help="Score a trained run.")
@click.option(
    "--prior", type=click.Choice(defaults.PRIORS), help="Score a video-blind prior. Needs no features or torch."
)
@click.option(
    "--predictions",
    metavar="FILE",
    help="Score your own table: the id and answer of each question, or clip_id, action and each adverb's score.",
)
@click.option("--zero-shot", is_flag=True, help="Score the text-aligned encoder that made --features, untrained.")
@click.option("--encoder", metavar="NAME_OR_FOLDER", help="That encoder, if it has moved or the store was imported.")
@click.option("--wording", metavar="FILE", help="Your own wording of the questions and sentences.")
@click.option("--allow-seen-videos", is_flag=True, help="Score a run even on videos that it was trained on.")
@click.option(
    "--part", type=click.Choice(defaults.SCORED_PARTS), default=defaults.SCORED_PART, help="The rows to score."
)
@_target_features
@_using_a_run
def evaluate(as_json: bool, **settings: Any) -> None:
    """Score a run, a prior, a pretrained model or your own predictions.

    Give a run in place of SPLIT_FOLDER to score it on its own split.
    """
    with progress_bars() as progress:
        result = adverb_mining.evaluate(**settings, progress=progress)
    if as_json:
        click.echo(json.dumps(result.as_dict(), indent=2))
        return
    show_summary(result)
    show_details(result)


@click.command()
@click.argument("run", metavar="RUN")
@click.argument("clips", metavar="[CLIP]...", nargs=-1)
@click.option("--action", metavar="VERB", help="What is done in the clips.")
@click.option("--rows", metavar="PATH", help="A table of clip_id and action, or a split for its action-only rows.")
@click.option("--out", metavar="FILE", help="Write pseudo-labels as annotations, in .parquet or .csv.")
@click.option(
    "--top",
    type=int,
    metavar="N",
    help=f"Predictions for each clip.  [default: {defaults.TOP_PREDICTIONS}; with --out, the run's --picks, or 1]",
)
@click.option(
    "--min-confidence",
    type=float,
    metavar="X",
    help="The confidence that a pseudo-label must pass.  [default: the run's thresholds]",
)
@_using_a_run
def predict(as_json: bool, **settings: Any) -> None:
    """Say how an action is done in some clips, or in all.

    An action that the run does not know, or none, gets the nearest known pairs. Put -- before a CLIP id that begins
    with a hyphen.
    """
    result = adverb_mining.predict(**settings)
    if as_json:
        printed = {
            "guesses": result.guesses.to_pylist(),
            "descriptions": result.descriptions,
            "rows_without_features": result.rows_without_features,
        }
        click.echo(json.dumps(printed, indent=2))
        return
    if result.rows_without_features:
        say(f"Left out {result.rows_without_features:,} rows that have no features.")
    if result.path:
        say(f"Wrote {len(result.pseudo_labels):,} pseudo-labels to {result.path}")
    else:
        _show_predictions(result)
    for action, pairs in result.descriptions.items():
        say(f'The run does not know "{action}". Its clips are nearest to: {", ".join(pairs)}')
    if result.descriptions:
        say('A run knows actions by their clusters, such as "mix" for "stir". `explain` shows a verb\'s cluster.')


def _say_on_stderr(line: str) -> None:
    click.echo(plain(with_flags(line)), err=True)


def _what_was_chosen(trained: Trained) -> str:
    if trained.chosen_epoch is None:
        return f"the weights of {trained.settings.method}. Its metrics.json says what the method chose"
    select = trained.settings.select
    reason = "the last" if select == LAST else f"the best on validation by {select}"
    return f"the weights of epoch {trained.chosen_epoch:,}, {reason}"


def _show_predictions(result: Predictions) -> None:
    header = ["Clip", "Given action", "Rank", "Action", "Adverb", "Confidence"]
    shown = result.guesses.drop_columns("distance")[:_SHOWN_PREDICTIONS].to_pylist()
    table("Guesses", header, [list(row.values()) for row in shown])
    hidden = len(result.guesses) - len(shown)
    if hidden:
        say(f"... and {hidden:,} more, which --json gives.")


COMMANDS = [train, evaluate, predict]
