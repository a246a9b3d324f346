"""From mentions to annotations: one row for each clip, action and adverb."""

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from adverb_mining.dataset.annotations import KEY, Annotations, row_ids
from adverb_mining.dataset.spans import clip_spans
from adverb_mining.provenance import Provenance, Stage
from adverb_mining.schema import ANNOTATIONS, conform, with_columns


def merge_mentions(corpus: str, mentions: pa.Table, antonyms: dict[str, str], provenance: Provenance) -> Annotations:
    """Merge a corpus's mentions into its annotations, and add that stage to the provenance."""
    table = pa.Table.from_pandas(_merge(_with_clip_spans(mentions, corpus).to_pandas()), preserve_index=False)
    stage = Stage.of("merge", "rows", len(table), {"repeats another mention": len(mentions) - len(table)})
    rows = conform(table.append_column("row_id", row_ids(table)), ANNOTATIONS)
    return Annotations(corpus, rows, antonyms, provenance.with_stage(stage))


def _merge(mentions: pd.DataFrame) -> pd.DataFrame:
    """Keep one mention of each clip, action and adverb: the first in sorted order, whatever the input's."""
    wording = mentions.caption.str.lower().str.replace("[\\s\xa0]+", " ", regex=True)
    rows = mentions.assign(wording=wording).sort_values([*KEY, "caption", "action", "adverb"])
    rows = rows.drop_duplicates([*KEY, "wording"])
    return rows.assign(caption_count=rows.groupby(KEY).caption.transform("size")).drop_duplicates(KEY)


def _with_clip_spans(mentions: pa.Table, corpus: str) -> pa.Table:
    """The mentions, each with the one video, division and span of its clip."""
    described = ["youtube_id", "division", "start_time", "end_time"]
    clips = clip_spans(mentions.select(["clip_id", *described]), corpus)
    clips = clips.take(pc.index_in(mentions["clip_id"], clips["clip_id"].combine_chunks()))
    return with_columns(mentions, **{name: clips[name] for name in described})
