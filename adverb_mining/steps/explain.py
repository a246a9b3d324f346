"""Show how one sentence is mined."""

from adverb_mining import defaults
from adverb_mining.io.path_arguments import checks_paths
from adverb_mining.mining.explanation import Explanation, explain_sentence, usable_sentence
from adverb_mining.mining.shards import make_job
from adverb_mining.resources import Source


@checks_paths
def explain(
    sentence: str,
    *,
    recipe: str = defaults.RECIPE,
    clusters: Source | None = None,
    model: Source | None = None,
    speech: bool = False,
) -> Explanation:
    """Show how one sentence is mined.

    Args:
        sentence: A caption.
        recipe: "clean", "wide", "paper" for the paper's rule and lists, or the name of a recipe in `clusters`.
        clusters: A folder of tables that replace the bundled ones.
        model: The name or folder of a spaCy pipeline to use in place of the bundled parser.
        speech: Whether the sentence is transcribed speech, which has more rules.

    Returns:
        The sentence's parse and its candidate pairs, each with the rule that rejects it if one does.

    Raises:
        InputError: The sentence is empty or too long, or a table or the pipeline cannot be used.
    """
    sentence = usable_sentence(sentence)
    job = make_job(recipe, clusters, model)
    if speech:
        job = job.for_speech()
    return explain_sentence(sentence, job.miner())
