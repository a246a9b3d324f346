"""From mentions to annotations: one row for each clip, action and adverb."""

from collections.abc import Iterable
from itertools import chain

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from adverb_mining.dataset.annotations import KEY, Annotations, row_ids
from adverb_mining.dataset.filters import drop_contradictions
from adverb_mining.dataset.spans import clip_spans
from adverb_mining.provenance import Provenance, Stage
from adverb_mining.schema import ANNOTATIONS, EVIDENCE, MENTIONS, padded, with_columns
from adverb_mining.vocabulary.recipe import Recipe

_IDS_OF_VIDEOS = ' or, if the ids name videos, say so with `columns["youtube_id"]`'


def gathered(batches: Iterable[pa.Table]) -> pa.Table:
    """Join `batches` of mentions. A long caption has many, so the table holds its text once, in a dictionary."""
    tables = []
    for batch in chain([MENTIONS.empty_table()], batches):
        tables.append(with_columns(batch, caption=batch["caption"].dictionary_encode()))
    return pa.concat_tables(tables)


def merge_mentions(corpus: str, mentions: pa.Table, recipe: Recipe, provenance: Provenance) -> Annotations:
    """Merge the `mentions` of a `corpus`, from `gathered`, as its `recipe` says. Add the stages to its `provenance`."""
    distinct = _distinct(_with_clip_spans(mentions, corpus).to_pandas())
    is_other = distinct.duplicated(KEY)
    table = pa.Table.from_pandas(distinct[~is_other], preserve_index=False)
    stage = Stage.of("merge", "rows", len(table), {"repeats another mention": len(mentions) - len(table)})
    rows = padded(table.append_column("row_id", row_ids(table)), ANNOTATIONS)
    annotations = Annotations(corpus, rows, recipe.vocabulary.antonyms, provenance.with_stage(stage))
    if is_other.any():
        owners = (~is_other).cumsum()[is_other].to_numpy() - 1
        captions = pa.array(distinct.caption[is_other]).cast(pa.string())
        annotations.other_captions = pa.table({"row_id": rows["row_id"].take(owners), "caption": captions})
    return drop_contradictions(annotations) if recipe.drop_contradictions else annotations


def _distinct(mentions: pd.DataFrame) -> pd.DataFrame:
    """Keep one mention of each wording, in sorted order of row, most direct evidence and caption."""
    texts = mentions.caption.cat.categories.astype(str).sort_values()
    captions = mentions.caption.cat.reorder_categories(texts)
    wordings, _ = texts.str.lower().str.replace("[\\s\xa0]+", " ", regex=True).factorize()
    directness = pd.Categorical(mentions.evidence, EVIDENCE)
    rows = mentions.assign(caption=captions, wording=wordings[captions.cat.codes], directness=directness)
    rows = rows.sort_values([*KEY, "directness", "caption", "action", "adverb"])
    rows = rows.drop_duplicates([*KEY, "wording"])
    return rows.assign(caption_count=rows.groupby(KEY).caption.transform("size"))


def _with_clip_spans(mentions: pa.Table, corpus: str) -> pa.Table:
    """The mentions, each with the one video, division and span of its clip."""
    described = ["youtube_id", "division", "start_time", "end_time"]
    clips = clip_spans(mentions.select(["clip_id", *described]), corpus, _IDS_OF_VIDEOS)
    clips = clips.take(pc.index_in(mentions["clip_id"], clips["clip_id"].combine_chunks()))
    return with_columns(mentions, **{name: clips[name] for name in described})
