"""One corpus's annotations, and what is asked of any table of such rows."""

import hashlib
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

import pyarrow as pa
import pyarrow.compute as pc

from adverb_mining.corpora.video_ids import names_excerpt, video_keys
from adverb_mining.provenance import Provenance, Summary
from adverb_mining.schema import ACTIONS_ONLY, ADVERB_EVIDENCE, conform, with_columns
from adverb_mining.vocabulary.antonyms import only_paired

KEY = ["corpus", "clip_id", "clustered_action", "clustered_adverb"]
_ROW_ID_DIGITS = 16


@dataclass
class Annotations:
    """One corpus's rows, with what is needed to split them.

    Attributes:
        corpus: Its name.
        rows: Its annotations.
        antonyms: The antonym of each adverb. An unpaired adverb is its own.
        provenance: How the rows were made.
        kinds: The kind of each adverb that has one.
        set_aside: The true rows that the antonym filter removed, which a pooled split may still use.
        other_captions: The row_id and caption of each further caption of a row that several support.
    """

    corpus: str
    rows: pa.Table
    antonyms: dict[str, str]
    provenance: Provenance = field(default_factory=Provenance)
    kinds: dict[str, str] = field(default_factory=dict)
    set_aside: "Annotations | None" = None
    other_captions: pa.Table | None = None

    def summary(self) -> Summary:
        """The corpus's line of the paper's Table 1."""
        return Summary(
            rows=self.rows.num_rows,
            clips=len(pc.unique(self.rows["clip_id"])),
            adverbs=len(pc.unique(self.rows["clustered_adverb"])),
            actions=len(pc.unique(self.rows["clustered_action"])),
            pairs=len(pc.unique(joined(self.rows, "clustered_action", "clustered_adverb"))),
        )


def joined(rows: pa.Table, *columns: str, by: str = "\t") -> pa.ChunkedArray:
    """One key for each of the `rows`, from the texts of several `columns` with `by` between them."""
    texts = [rows[name].cast(pa.string()) for name in columns]
    return pc.binary_join_element_wise(*texts, by)


def counted(cells: pa.ChunkedArray) -> Counter[str]:
    """How often each value occurs in `cells`."""
    counts = pc.value_counts(cells)
    return Counter(dict(zip(counts.field("values").to_pylist(), counts.field("counts").to_pylist(), strict=True)))


def translated(cells: pa.ChunkedArray, meanings: Mapping[str, str]) -> pa.ChunkedArray:
    """What `meanings` gives for each of the `cells`, or null."""
    places = pc.index_in(cells, pa.array(meanings.keys(), pa.string()))
    return pa.array(meanings.values(), pa.string()).take(places)


def opposites(rows: pa.Table, antonyms: Mapping[str, str]) -> pa.Table:
    """The `rows` with each adverb cluster replaced by its entry in `antonyms`, or by null if it is unpaired."""
    return with_columns(rows, clustered_adverb=translated(rows["clustered_adverb"], only_paired(antonyms)))


def actions_only(rows: pa.Table) -> pa.Table:
    """The `rows` without all that tells of their adverbs."""
    # A verb such as "sprint" is a manner too. If only such rows lost their verbs, that would mark them out.
    if pc.any(pc.not_equal(rows["evidence"], ADVERB_EVIDENCE)).as_py():
        rows = with_columns(rows, action=rows["clustered_action"])
    return conform(rows, ACTIONS_ONLY)


def videos(rows: pa.Table) -> pa.ChunkedArray:
    """The key of the source video of each of the `rows`. A clip that names none is a video of its own."""
    return video_keys(pc.coalesce(rows["youtube_id"], rows["clip_id"]))


def lacks_video(rows: pa.Table) -> pa.ChunkedArray:
    """Which `rows` name their video neither in its column nor in their clip's id."""
    missing = rows["youtube_id"].is_null()
    return pc.and_not(missing, names_excerpt(rows["clip_id"])) if rows["youtube_id"].null_count else missing


def ambiguous_clips(rows: pa.Table) -> pa.Table:
    """The clip ids of `rows` that two corpora give to different videos, with `corpus_min` and `corpus_max`."""
    clips = rows.select(["clip_id", "corpus"]).append_column("video", videos(rows))
    counts = clips.group_by("clip_id", use_threads=False).aggregate(
        [("corpus", "min"), ("corpus", "max"), ("video", "count_distinct")]
    )
    in_two_corpora = pc.not_equal(counts["corpus_min"], counts["corpus_max"])
    return counts.filter(pc.and_(in_two_corpora, pc.greater(counts["video_count_distinct"], 1)))


def is_pseudo_label(rows: pa.Table) -> pa.ChunkedArray:
    """Which `rows` a model has labelled. No caption stands behind those."""
    return pc.equal(rows["caption_count"], 0).fill_null(False)


def row_ids(rows: pa.Table) -> pa.Array:
    """Ids that depend only on what `rows` say, so they survive a rebuild. A repeated row gets a new one."""
    keys = joined(rows, *KEY).cast(pa.binary()).to_pylist()
    digests = [hashlib.sha256(key).hexdigest()[:_ROW_ID_DIGITS] for key in keys]
    ids = pa.array(digests, pa.string())
    if len(pc.unique(ids)) == len(ids):
        return ids
    repeats: Counter[str] = Counter()
    for place, digest in enumerate(digests):
        repeats[digest] += 1
        if repeats[digest] > 1:
            digests[place] = f"{digest}-{repeats[digest]}"
    return pa.array(digests, pa.string())
