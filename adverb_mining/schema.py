"""The tables that pass between stages: captions -> mentions -> annotations -> splits."""

import pyarrow as pa

FORMAT_VERSION = 1
TABLE_VERSION = 2
"""The version of the Parquet tables. The first lacked the `LATER_COLUMNS`."""
LATER_COLUMNS = ("evidence", "verdict")
TABLE_KEY = b"adverb_mining.table"
VERSION_KEY = b"adverb_mining.version"

TRAIN = "train"
VALIDATION = "validation"
UNLABELLED = "unlabelled"
TEST = "test"
PARTS = (TRAIN, VALIDATION, UNLABELLED, TEST)

DIVISIONS = {
    **dict.fromkeys(("train", "training"), TRAIN),
    **dict.fromkeys(("val", "valid", "validate", "validation", "dev"), VALIDATION),
    **dict.fromkeys(("test", "testing"), TEST),
}
"""What users call each of a corpus's own divisions."""
PART_NAMES = DIVISIONS | dict.fromkeys(("unlabelled", "unlabeled"), UNLABELLED)

ADVERB_EVIDENCE = "adverb"
PHRASE_EVIDENCE = "phrase"
ADJECTIVE_EVIDENCE = "adjective"
VERB_EVIDENCE = "verb"
EVIDENCE = (ADVERB_EVIDENCE, PHRASE_EVIDENCE, ADJECTIVE_EVIDENCE, VERB_EVIDENCE)
"""The ways in which a caption says a manner, the most direct first."""

_CLIP = [
    ("corpus", pa.string()),
    ("clip_id", pa.string()),
    ("youtube_id", pa.string()),
    ("start_time", pa.float64()),
    ("end_time", pa.float64()),
    ("division", pa.string()),  # the corpus's own train, validation or test
]
_PAIR = [
    ("action", pa.string()),
    ("adverb", pa.string()),
    ("caption", pa.string()),
    ("clustered_action", pa.string()),
    ("clustered_adverb", pa.string()),
]
_EVIDENCE = ("evidence", pa.string())


def _declare(kind: str, columns: list[tuple[str, pa.DataType]]) -> pa.Schema:
    return pa.schema(columns, metadata={TABLE_KEY: kind, VERSION_KEY: str(TABLE_VERSION)})


CAPTIONS = _declare("captions", [*_CLIP, ("caption", pa.string())])
NARRATION = CAPTIONS.append(pa.field("word_times", pa.list_(pa.float64())))
SOURCE_ROW = pa.field("source_row", pa.int64())
"""A further column of the captions and mentions of a table in memory: their row's position in it."""
MENTIONS = _declare("mentions", [*_CLIP, *_PAIR, _EVIDENCE])
CANDIDATES = _declare("candidates", [*_CLIP, *_PAIR, ("rejected_by", pa.string()), _EVIDENCE])
ANNOTATIONS = _declare(
    "annotations",
    [("row_id", pa.string()), *_CLIP, *_PAIR, ("caption_count", pa.int32()), _EVIDENCE, ("verdict", pa.string())],
)
ACTIONS_ONLY = _declare(
    "actions-only",
    [("row_id", pa.string()), *_CLIP, ("action", pa.string()), ("clustered_action", pa.string())],
)


def conform(table: pa.Table, schema: pa.Schema) -> pa.Table:
    """Return the schema's columns of a table, in its order and with its types and metadata."""
    return table.select(schema.names).cast(schema)


def with_columns(table: pa.Table, **columns: pa.Array | pa.ChunkedArray) -> pa.Table:
    """Return a table with these of its columns replaced, each in its place."""
    for name, cells in columns.items():
        table = table.set_column(table.schema.get_field_index(name), name, cells)
    return table


def padded(table: pa.Table, schema: pa.Schema) -> pa.Table:
    """As `conform`, with nulls for the columns that the table lacks."""
    columns = []
    for column in schema:
        is_present = column.name in table.column_names
        columns.append(table[column.name] if is_present else pa.nulls(len(table), column.type))
    return pa.table(columns, schema)
