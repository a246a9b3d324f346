"""Set up again the mining that made a corpus, from its provenance and the user's options."""

from typing import NamedTuple

from adverb_mining import resources
from adverb_mining.mining.pipeline import describe
from adverb_mining.mining.shards import MiningJob, make_job
from adverb_mining.provenance import Provenance
from adverb_mining.resources import Source
from adverb_mining.vocabulary.recipe import load_recipe


class MiningHints(NamedTuple):
    """What the user says of how the sets were mined."""

    recipe: str | None
    clusters: Source | None
    model: Source | None


def recorded_job(provenance: Provenance, hints: MiningHints, name: str) -> tuple[MiningJob | None, list[str]]:
    """Return the job that mined a corpus, as nearly as it can be had, and notes on where it is not the same.

    Args:
        provenance: How the corpus was made.
        hints: Each is used only if the corpus needs it, since it may be meant for the other set.
        name: What the notes call the corpus.
    """
    recipe = provenance.recipe
    parser = provenance.parser
    if recipe is None or parser is None:
        if not hints.recipe:
            return None, []
        return make_job(hints.recipe, hints.clusters, hints.model, keep_rejected=True), []

    has_bundled_name = (resources.CLUSTERS / "recipes" / f"{recipe.name}.toml").is_file()
    if not has_bundled_name and not hints.clusters:
        return None, [f"{name} was built with a recipe of its own. To see its rules at work, give `clusters`."]
    has_bundled_tables = has_bundled_name and load_recipe(recipe.name).digest == recipe.sha256
    has_bundled_parser = parser.as_dict() == describe(None)
    clusters = None if has_bundled_tables else hints.clusters
    model = None if has_bundled_parser else hints.model
    job = make_job(recipe.name, clusters, model, keep_rejected=True)
    if provenance.speech_judge:
        job = job.for_speech()

    notes = []
    if job.recipe_fingerprint.sha256 != recipe.sha256:
        notes.append(_mismatch(name, "other tables", "clusters"))
    if job.parser_fingerprint.sha256 != parser.sha256:
        notes.append(_mismatch(name, "another parser", "model"))
    return job, notes


def _mismatch(name: str, what: str, keyword: str) -> str:
    return f"{name} was built with {what}, so reasons may be wrong. Give its `{keyword}`, or build it again."
