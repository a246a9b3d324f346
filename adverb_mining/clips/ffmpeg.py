"""Cut one span out of a file or a stream, as H.264 and AAC in MP4."""

import os
import re
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event
from typing import NamedTuple

from adverb_mining.clips.failures import failure_from, stop_if_disk_full
from adverb_mining.clips.states import Stopped
from adverb_mining.errors import AdverbMiningError, InputError

_HOW_TO_INSTALL = "'apt install ffmpeg', 'brew install ffmpeg', 'winget install ffmpeg' or 'conda install ffmpeg'"
_START = ["ffmpeg", "-nostdin", "-hide_banner", "-nostats", "-loglevel", "level+info", "-y"]
_PICTURE_ENCODING = ["-fpsmax", "60", "-c:v", "libx264", "-preset", "veryfast", "-crf", "21", "-pix_fmt", "yuv420p"]
_SOUND_ENCODING = ["-c:a", "aac", "-aac_coder", "fast", "-ac", "2", "-b:a", "128k"]
_ENCODING = _PICTURE_ENCODING + _SOUND_ENCODING
_SMALLEST_RESOLUTION = 16

_COMPLAINT = re.compile(r"^(?:\[.*? @ \w+\] )*\[(?:warning|error|fatal)\] +(.+)", re.MULTILINE)
# After these, ffmpeg can still exit with 0, and leave a clip that lacks frames or sound.
_LOST_DATA = re.compile(r"HTTP error|Impossible to open|partial file|ended prematurely|Input/output error$")
_DURATION = re.compile(r"^\[info\] +Duration: (?:(?P<hours>\d+):(?P<minutes>\d+):(?P<seconds>[\d.]+))?", re.MULTILINE)
_INTERRUPTED = re.compile(r"received signal \d+\.$|Immediate exit requested$", re.MULTILINE)
_POLL_SECONDS = 0.1
_FRAME_SLACK = 0.1
"""A cut is made of whole frames, so its end can be a little off from the picture's."""

_UNINDEXED_SUFFIXES = (".ts", ".mts", ".m2ts", ".mpg", ".mpeg")
_UNINDEXED_LEAD = 30.0


class FfmpegInput(NamedTuple):
    """A file or a stream for ffmpeg to read, and the options that go before it."""

    location: str
    options: Sequence[str]
    lead: float = 0.0
    """How many seconds before the span to start decoding, where a seek can land after the keyframe that it needs."""
    begins: float | None = None
    """The video's second at which it begins, if it is only a part of the video. It is then read with no seek."""
    timing: str = ""
    """For a picture that has no frame rate, the filters that give it one, each before a comma."""
    seconds: float | None = None
    """How long it lasts, where ffmpeg would misjudge that."""


def file_input(path: Path) -> FfmpegInput:
    """Return the input for the file at `path`. Nothing in that file can make ffmpeg use the network."""
    return FfmpegInput(f"file:{path.absolute()}", ["-protocol_whitelist", "file"], lead_for(path.suffix))


def lead_for(suffix: str) -> float:
    """Return the lead that a file with this `suffix` needs."""
    return _UNINDEXED_LEAD if suffix.lower() in _UNINDEXED_SUFFIXES else 0.0


def check_resolution(resolution: int) -> None:
    """Refuse a resolution that is too small to encode."""
    if resolution and resolution < _SMALLEST_RESOLUTION:
        raise InputError(
            f"`resolution` is {resolution}. Give at least {_SMALLEST_RESOLUTION} pixels, or 0 for the video's own size."
        )


def require_ffmpeg() -> None:
    """Raise an error unless ffmpeg is on the PATH and can encode a clip."""
    if not shutil.which("ffmpeg"):
        raise AdverbMiningError(f"This needs ffmpeg on the PATH. Install it with {_HOW_TO_INSTALL}.")
    # A build that cannot encode would otherwise fail every clip, and use up their attempts.
    trial = [*_START, "-f", "lavfi", "-i", "color=size=16x16:duration=0.04", *_ENCODING, "-f", "null", "-"]
    exit_code, log = _run(trial, Event())
    if exit_code:
        last_complaints = "; ".join(_COMPLAINT.findall(log)[-2:])
        cause = last_complaints or " ".join(log.split())[-200:]
        raise AdverbMiningError(f"This needs ffmpeg 4.4 or later with libx264 ({cause}). Try {_HOW_TO_INSTALL}.")


def cut(
    inputs: Sequence[FfmpegInput], start: float, end: float | None, target: Path, resolution: int, stopping: Event
) -> float | None:
    """Write one span of a video as a clip.

    Args:
        inputs: The picture comes from the first, and the sound from the last.
        start: The second at which the span starts.
        end: The second at which it ends, or None for the end of the video.
        target: Where the clip goes.
        resolution: The most pixels on the shorter side, or 0 for the video's own size.
        stopping: Ends ffmpeg as soon as it is set.

    Returns:
        The whole video's length in seconds, if it states one.

    Raises:
        Failure: ffmpeg failed, or could not read all of the span.
    """
    command = _START + _reading_options(inputs, start, end) + _writing_options(inputs, resolution, target)
    exit_code, log = _run(command, stopping)
    log = log.replace(inputs[0].location, "the video")  # a file's name must not pass for a site's message
    _check_outcome(exit_code, log, target)
    return inputs[0].seconds or _stated_seconds(log)


def has_frame_after(source: FfmpegInput, second: float, stopping: Event) -> bool:
    """Whether the picture of a `source` goes on after this `second`. `stopping` ends ffmpeg as soon as it is set."""
    with TemporaryDirectory() as folder:
        target = Path(folder, "frame")
        writing = ["-map", "0:V:0", "-frames:v", "1", "-s", "16x16", "-f", "rawvideo", f"file:{target}"]
        exit_code, log = _run(_START + _reading_options([source], second + _FRAME_SLACK, None) + writing, stopping)
        _check_outcome(exit_code, log.replace(source.location, "the video"), target)
        return target.stat().st_size > 0


def _reading_options(inputs: Sequence[FfmpegInput], start: float, end: float | None) -> list[str]:
    """Each input seeks to where decoding starts, and the output then drops the lead."""
    beginnings = [source.begins for source in inputs if source.begins is not None]
    decode_from = min([max(start - inputs[0].lead, 0.0), *beginnings])
    lead = start - decode_from
    options: list[str] = []
    for source in inputs:
        options += source.options
        if source.begins is not None:
            options += ["-itsoffset", f"{source.begins - decode_from:.6f}"]
        elif decode_from > 0:
            options += ["-ss", f"{decode_from:.6f}"]
        options += ["-i", source.location]
    if lead:
        options += ["-ss", f"{lead:.6f}"]
    if end is not None:
        options += ["-t", f"{end - start:.6f}"]
    return options


def _writing_options(inputs: Sequence[FfmpegInput], resolution: int, target: Path) -> list[str]:
    shrink = f"min(1,{resolution}/min(iw,ih))" if resolution else "1"
    # H.264 in browsers needs even sides.
    options = ["-vf", f"{inputs[0].timing}scale='2*round(iw*{shrink}/2)':'2*round(ih*{shrink}/2)'"]
    options += _ENCODING
    options += ["-map", "0:V:0", "-map", f"{len(inputs) - 1}:a:0?"]
    options += ["-map_metadata", "-1", "-map_chapters", "-1"]
    options += ["-movflags", "+faststart", "-f", "mp4", f"file:{target.absolute()}"]
    return options


def _check_outcome(exit_code: int, log: str, target: Path) -> None:
    lines = map(str.strip, _COMPLAINT.findall(log))
    complaints = list(dict.fromkeys(lines))
    stop_if_disk_full(" ".join(complaints), target)
    losses = [line for line in complaints if _LOST_DATA.search(line)]
    if losses:
        raise failure_from(f"ffmpeg: {'; '.join(losses[:3])}")
    if exit_code:
        cause = "; ".join(complaints[-2:]) or f"exit code {exit_code}"
        raise failure_from(f"ffmpeg: {cause}")


def _stated_seconds(log: str) -> float | None:
    """The length of the first input."""
    duration = _DURATION.search(log)
    if duration is None or duration["hours"] is None:
        return None
    return 3600 * int(duration["hours"]) + 60 * int(duration["minutes"]) + float(duration["seconds"])


def _run(command: list[str], stopping: Event) -> tuple[int, str]:
    """Return ffmpeg's exit code and its log, or raise Stopped if the run ends first."""
    environment = os.environ | {"no_proxy": "*"}  # the only server that it reads from is our own relay
    with subprocess.Popen(
        command, env=environment, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    ) as child:
        while not stopping.is_set():
            try:
                _, stderr = child.communicate(timeout=_POLL_SECONDS)
            except subprocess.TimeoutExpired:
                continue
            log = stderr.decode(errors="replace")
            # Ctrl-C reaches ffmpeg too, and can end it before the run is told to stop.
            if child.returncode and _INTERRUPTED.search(log):
                break
            return child.returncode, log
        child.kill()
    raise Stopped
