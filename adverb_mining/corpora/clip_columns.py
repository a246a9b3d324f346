"""Find the columns that describe a clip, by their names and, where those say too little, by what they hold."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from adverb_mining import defaults
from adverb_mining.corpora import column_names as names
from adverb_mining.corpora.column_names import BARE_ID, CAPTION, CLIP, DIVISION, DURATION, END, MOMENT, START, VIDEO
from adverb_mining.corpora.times import holds_moments, holds_spans
from adverb_mining.corpora.video_column import record_name, video_columns
from adverb_mining.corpora.video_places import place_column
from adverb_mining.errors import InputError
from adverb_mining.io.tables.columns import KEY, Column, Columns, mostly, named, plain_name
from adverb_mining.io.tables.late_cells import sample_late_cells
from adverb_mining.io.tables.lists import SPAN
from adverb_mining.io.tables.memory import MemoryTable
from adverb_mining.io.user_file import File
from adverb_mining.schema import DIVISIONS

_CAPTION_HINT = re.compile(r"(?i)cap|narration|sentence|desc|text|conversation|message|answer|response")
_PROMPT_HINT = re.compile(r"(?i)question|prompt|instruction|title|token|licen[cs]e")
_PROSE = re.compile(r"[^\W\d_]\S{0,9} {1,9}\S{0,9}[^\W\d_]")
_OTHER_START = re.compile(
    r"(|video|clip|segment|seg|event|action|step|caption|moment|scene|shot)(start|begin|onset|from)"
    r"((?:time|timestamp|offset)?(?:s|secs?|seconds|ms)?)"
)
_END_WORDS = ("end", "stop", "finish", "offset", "to")
_OTHER_ID = re.compile(r"(?i:.*[\W_]u?id)|.*[a-z](Id|ID)")
_ID_OF_NO_CLIP = re.compile(r"(?i)user|worker|annot|author|rater|cap|sen|text|query|categ|label|class|task|row|lang")
_PICKED_BY_CONTENT = (VIDEO, BARE_ID, SPAN, MOMENT, DURATION)


@dataclass(frozen=True)
class TableOptions:
    """What a user has said of how their tables are to be read."""

    columns: Mapping[str, str] | None = None
    encoding: str | None = defaults.ENCODING
    """None for a command that has neither option."""
    speech: bool | None = None
    """Whether the captions are transcribed speech, or None to have that guessed."""
    needs_clips: bool = True
    """If not, each row of a table in memory that names no clip is a clip of its own."""
    needs_captions: bool = True
    """If not, a table in memory may be empty, as after a filter."""

    def __post_init__(self) -> None:
        for field in self.columns or ():
            if field not in names.CHOOSABLE:
                raise InputError(f"`columns` has no field {field!r}. Choose from {', '.join(names.CHOOSABLE)}.")

    def caption_columns(self) -> "ClipColumns":
        """The columns of a table of captions."""
        return self._clip_columns(names.CLIP_NAMES, [[CAPTION]], listed=CAPTION)

    def annotation_columns(self, *, labelled: bool) -> "ClipColumns":
        """The columns of a table of annotations, which need an adverb if they are `labelled`."""
        required = [["clustered_action", "action"]]
        if labelled:
            required.append(["clustered_adverb", "adverb"])
        return self._clip_columns(names.CLIP_NAMES | names.LABEL_NAMES, required)

    def video_list_columns(self) -> "ClipColumns":
        """The columns of a table that only lists videos."""
        return self._clip_columns({VIDEO: names.CLIP_NAMES[VIDEO], BARE_ID: ()}, [[VIDEO, BARE_ID]])

    def _clip_columns(
        self, usual_names: Mapping[str, Sequence[str]], required: list[list[str]], listed: str | None = None
    ) -> "ClipColumns":
        chosen = {field: str(choice) for field, choice in (self.columns or {}).items()}
        choosable = [field for field in names.CHOOSABLE if field in usual_names] if self.encoding else []
        return ClipColumns(usual_names, required, chosen, choosable, listed)


NO_OPTIONS = TableOptions(encoding=None)


class ClipColumns(Columns):
    """The columns of captions, of annotations, or of a list of videos."""

    def find(self, columns: Sequence[Column], file: File) -> dict[str, Column]:
        """Return the column of each field that a table has, among the `columns` of this `file`."""
        anchor = self.anchor(columns, file)
        beside = [column for column in columns if anchor is None or column.is_beside(anchor)]
        picked = self._by_name(beside, anchor, file)
        unused = [column for column in self.unchosen(beside) if column not in picked.values()]
        if VIDEO not in self.chosen:
            sample_late_cells(unused, beside, file)
            picked |= video_columns(unused, anchor)
            if START in self.usual_names and VIDEO in picked:
                picked |= place_column(unused, picked)
        picked |= _outermost(BARE_ID, named([BARE_ID], unused) + named(self.usual_names[BARE_ID], unused))
        keys_are_index = isinstance(file, MemoryTable) and file.index is not None
        if not keys_are_index or picked.keys().isdisjoint((CLIP, BARE_ID)):
            picked |= _outermost(KEY, [column for column in unused if column.path[-1] == KEY])
        self.require(picked, columns, file)
        if START in self.usual_names:
            _add_times(picked, self, unused)
            times = picked.get(START) or picked.get(SPAN)
            if times and VIDEO not in self.chosen and not _has_outer_id(picked, times):
                picked |= record_name(unused, times)
            if DIVISION not in picked and DIVISION not in self.chosen:
                picked |= _outermost(DIVISION, list(filter(_holds_divisions, unused)))
            self._refuse_doubtful_id(picked, unused, file)
        return picked

    def anchor(self, columns: Sequence[Column], file: File) -> Column | None:
        """The captions' column among the `columns` of this `file`, or that of the first field that is required."""
        if not self.listed:
            return super().anchor(columns, file) if START in self.usual_names else None
        candidates = self.candidates(CAPTION, columns)
        if CAPTION not in self.chosen:
            candidates = list(filter(_may_be_captions, candidates)) or _prose_columns(self.unchosen(columns))
            # A document's own description is one text, where its records have many.
            candidates = [column for column in candidates if not _describes_document(column, candidates)]
            # Ego4D has summaries beside its narrations.
            candidates = [column for column in candidates if "summar" not in column.name.lower()] or candidates
        if len(candidates) > 1:
            raise self.ambiguous(CAPTION, candidates, file)
        return candidates[0] if candidates else None

    def _by_name(self, columns: Sequence[Column], anchor: Column | None, file: File) -> dict[str, Column]:
        picked = {CAPTION: anchor} if anchor and self.listed else {}
        for field in self.usual_names:
            if field == self.listed or (field in _PICKED_BY_CONTENT and field not in self.chosen):
                continue
            candidates = self.candidates(field, columns)
            if field in (CAPTION, names.START_FRAME, names.END_FRAME):  # no result depends on which
                candidates = candidates[:1]
            column = self.pick(field, candidates, file)
            if column:
                picked[field] = column
        return picked

    def _refuse_doubtful_id(self, picked: Mapping[str, Column], unused: Sequence[Column], file: File) -> None:
        """A bare `id` often numbers the rows, so it cannot be the clip while another id is unexplained."""
        if BARE_ID not in picked or picked.keys() & {CLIP, VIDEO, KEY} or VIDEO in self.chosen:
            return
        for column in unused:
            name = column.path[-1].strip()
            is_other_id = _OTHER_ID.fullmatch(name) and not _ID_OF_NO_CLIP.match(name)
            if is_other_id and column is not picked[BARE_ID] and self.choosable:
                raise InputError(
                    f"{file}: either {picked[BARE_ID].name!r} or {column.name!r} could name the clip or its video. "
                    f'Name them with `columns["{CLIP}"]` and `columns["{VIDEO}"]`.'
                )


def _outermost(field: str, candidates: Sequence[Column]) -> dict[str, Column]:
    return {field: min(candidates, key=lambda column: len(column.level))} if candidates else {}


def _has_outer_id(picked: Mapping[str, Column], times: Column) -> bool:
    ids = [picked[field] for field in (CLIP, BARE_ID, KEY) if field in picked]
    return VIDEO in picked or any(len(column.level) < len(times.level) for column in ids)


def _add_times(picked: dict[str, Column], wanted: Columns, unused: Sequence[Column]) -> None:
    """Times under names that could also mean a date or a video's length count only if the cells bear them out."""
    if START not in wanted.chosen and END not in wanted.chosen:
        inner = [column for column in unused if START not in picked or len(column.level) > len(picked[START].level)]
        times = _other_times(inner, wanted, CLIP in picked)
        if times:  # an inner record's times are the caption's own
            picked.pop(START, None)
            picked.pop(END, None)
            picked |= times
    if START not in picked:
        return
    if picked[START] is picked.get(END) or (END not in picked and holds_spans(picked[START])):
        picked[SPAN] = picked.pop(START)
        picked.pop(END, None)
    elif END not in picked and END not in wanted.chosen:
        durations = wanted.candidates(DURATION, unused)
        picked |= _outermost(DURATION, [column for column in durations if column.level == picked[START].level])


def _other_times(columns: Sequence[Column], wanted: Columns, has_clips: bool) -> dict[str, Column]:
    """A column of spans, or else a pair such as `clip_start` and `clip_end`, or else a column of moments."""
    innermost_first = sorted(columns, key=lambda column: (-len(column.level), "video" not in column.path[-1].lower()))
    for column in wanted.candidates(SPAN, innermost_first):
        if holds_spans(column):
            return {SPAN: column}
    for column in innermost_first:
        start = _OTHER_START.fullmatch(plain_name(column.path[-1]))
        if start and holds_moments(column):
            siblings = [other for other in columns if other.path[:-1] == column.path[:-1]]
            ends = named([start[1] + word + start[3] for word in _END_WORDS], siblings)
            if ends:
                return {START: column, END: ends[0]}
    for column in wanted.candidates(MOMENT, innermost_first):
        if holds_moments(column) and (not has_clips or named([MOMENT], [column])):
            return {MOMENT: column}
    return {}


def _holds_divisions(column: Column) -> bool:
    return mostly(cell.lower() in DIVISIONS for cell in column.sample) and column.path[-1] != KEY


def _may_be_captions(column: Column) -> bool:
    """A setting deep in some other JSON file may be named `text` too."""
    return len(column.path) == 1 or mostly(re.search(r"[^\W\d_]", cell) for cell in column.sample)


def _prose_columns(columns: Sequence[Column]) -> list[Column]:
    """The columns that hold sentences. In a flat table, the name has to hint at captions too."""
    prose = []
    for column in columns:
        if mostly(map(_PROSE.search, column.sample)) and not _PROMPT_HINT.search(column.path[-1]):
            prose.append(column)
    hinted = [column for column in prose if _CAPTION_HINT.search(column.name)]
    return hinted or [column for column in prose if column.level]


def _describes_document(column: Column, candidates: Sequence[Column]) -> bool:
    return not column.level and len(column.sample) == 1 and any(other.level for other in candidates)
