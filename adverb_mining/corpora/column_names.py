"""The names that users give their columns. Every command that reads clips maps columns through this one table."""

from adverb_mining.io.tables.lists import SPAN

CAPTION = "caption"
CLIP = "clip_id"
VIDEO = "youtube_id"
START = "start_time"
END = "end_time"
DIVISION = "split"
CHOOSABLE = (CAPTION, CLIP, VIDEO, START, END, DIVISION)
"""The fields that the option `columns` can name."""

BARE_ID = "id"
MOMENT = "weak_timestamp"
DURATION = "duration"
START_FRAME = "start_frame"
END_FRAME = "end_frame"

MILLISECONDS = ("ms", "msec", "millis", "milliseconds")
_SECONDS = ("", "s", "sec", "secs", "second", "seconds")


def _with_units(*names: str) -> tuple[str, ...]:
    spellings = []
    for name in names:
        spellings += [f"{name}_{unit}" for unit in (*_SECONDS, *MILLISECONDS)]
    return tuple(spellings)


VIDEO_IDS = (
    *("video_id", "video", "vid", "video_name", "video_uid", "yt_id", "vid_id", "youtube_video_id", "youtube"),
    *("source_video", "source_video_id"),
)
VIDEO_PLACES = (
    *("url", "video_url", "youtube_url", "link", "video_link", "youtube_link"),
    *("video_path", "video_file", "video_filename"),
)
"""Where a video is, which serves if no column has its id."""

CLIP_NAMES: dict[str, tuple[str, ...]] = {
    CAPTION: (
        *("captions", "sentence", "sentences", "text", "description", "narration", "transcript", "query"),
        "narration_text",
    ),
    CLIP: ("clip", "clip_name", "clip_uid", "segment_id", "narration_id", "image_id", "imgid"),
    VIDEO: (*VIDEO_IDS, *VIDEO_PLACES),
    START: _with_units("start", "start_time", "start_timestamp", "time_start", "t_start", "begin", "begin_time"),
    END: _with_units("end", "end_time", "end_timestamp", "time_end", "t_end", "stop", "stop_time", "stop_timestamp"),
    DIVISION: ("subset", "division"),
    BARE_ID: ("seg_id", "uid", "uuid"),
    SPAN: (
        *_with_units("timestamp", "timestamps", "segment", "span", "window", "time", "times"),
        *("relevant_windows", "time_range", "time_span", "interval", "ts"),
    ),
    MOMENT: _with_units("timestamp", "time"),
    DURATION: _with_units("duration", "dur"),
    START_FRAME: ("frame_start", "first_frame"),
    END_FRAME: ("frame_end", "last_frame", "stop_frame"),
}
"""For each field of a clip, the names that it goes by besides its own."""

LABEL_NAMES: dict[str, tuple[str, ...]] = {
    "action": ("verb", "verb_pre_mapping"),
    "adverb": ("adverb_pre_mapping",),
    "clustered_action": ("clustered_verb",),
    "clustered_adverb": (),
    "row_id": (),
    "corpus": (),
    "caption_count": (),
    "evidence": (),
    "verdict": (),
    "rejected_by": (),
}
"""The same for the further fields of annotations."""
