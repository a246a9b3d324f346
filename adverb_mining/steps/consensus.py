"""Label items from a table of votes."""

from adverb_mining import defaults
from adverb_mining.consensus.agreed import LABELS_FILE, VOTERS_FILE, Agreed, label_items
from adverb_mining.io.output_file import refuse_one_name
from adverb_mining.io.path_arguments import checks_paths
from adverb_mining.io.tables.inputs import as_input, on_disk
from adverb_mining.io.tables.opening import open_table
from adverb_mining.io.tables.spreadsheet import write_csv
from adverb_mining.resources import Source, TableSource


@checks_paths
def audit_consensus(
    votes: TableSource,
    out: Source | None = None,
    *,
    voters_out: Source | None = None,
    method: str = defaults.CONSENSUS_METHOD,
    encoding: str = defaults.ENCODING,
) -> Agreed:
    """Label each item of a table of yes/no votes, trusting each voter as far as the votes warrant.

    Args:
        votes: A table with the columns item, voter and vote, on disk or in memory.
        out: A CSV file for each item's label and probability.
        voters_out: A CSV file for each voter's reliability.
        method: "em" (the spectral meta-learner, then EM), "spectral" or "majority".
        encoding: The encoding of the table's text.

    Returns:
        The table of labels and the table of voters.

    Raises:
        NoEstimate: The method needs reliabilities, and the votes cannot show any.
    """
    source = as_input(votes, "votes")
    inputs = on_disk([source])
    refuse_one_name(out, voters_out)
    with (
        LABELS_FILE.staged(out, inputs) as labels_file,
        VOTERS_FILE.staged(voters_out, inputs, "voters_out") as voters_file,
    ):
        agreed = label_items(open_table(source, encoding=encoding), method)
        if labels_file:
            write_csv(agreed.labels, labels_file)
        if voters_file:
            write_csv(agreed.voters, voters_file)
    return agreed
