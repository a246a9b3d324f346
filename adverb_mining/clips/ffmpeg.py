"""Cut one span out of a file or a stream, as H.264 and AAC in MP4."""

import re
import shutil
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from threading import Event
from typing import NamedTuple

from adverb_mining.clips.failures import failure_from, stop_if_disk_full
from adverb_mining.clips.states import Stopped
from adverb_mining.errors import AdverbMiningError

_HOW_TO_INSTALL = "`apt install ffmpeg`, `brew install ffmpeg`, `winget install ffmpeg` or `conda install ffmpeg`"
_START = ["ffmpeg", "-nostdin", "-hide_banner", "-nostats", "-loglevel", "level+info", "-y"]
_ENCODING = [
    *("-fpsmax", "60", "-c:v", "libx264", "-preset", "veryfast", "-crf", "21", "-pix_fmt", "yuv420p"),
    *("-c:a", "aac", "-aac_coder", "fast", "-ac", "2", "-b:a", "128k"),
]
_COMPLAINT = re.compile(r"^(?:\[.*? @ \w+\] )*\[(?:warning|error|fatal)\] +(.+)", re.MULTILINE)
# After these, ffmpeg can still exit with 0, and leave a clip that lacks frames or sound.
_LOST_DATA = re.compile(r"HTTP error|Failed to open segment|partial file|ended prematurely|Input/output error$")
_DURATION = re.compile(r"^\[info\] +Duration: (?:(\d+):(\d+):([\d.]+))?", re.MULTILINE)
_INTERRUPTED = 255
_UNINDEXED_SUFFIXES = (".ts", ".mts", ".m2ts", ".mpg", ".mpeg")
_UNINDEXED_LEAD = 30.0


class Input(NamedTuple):
    location: str
    options: Sequence[str]
    lead: float = 0.0
    """How far before the span to start decoding, where a seek can land after the keyframe that it needs."""


def file_input(path: Path) -> Input:
    lead = _UNINDEXED_LEAD if path.suffix.lower() in _UNINDEXED_SUFFIXES else 0.0
    return Input(f"file:{path.absolute()}", ["-protocol_whitelist", "file"], lead)


def require_ffmpeg() -> None:
    """A build that cannot encode would otherwise fail every clip, and use up their attempts."""
    if not shutil.which("ffmpeg"):
        raise AdverbMiningError(f"This needs ffmpeg on the PATH. Install it with {_HOW_TO_INSTALL}.")
    trial = [*_START, "-f", "lavfi", "-i", "color=size=16x16:duration=0.04", *_ENCODING, "-f", "null", "-"]
    code, log = _run(trial, Event())
    if code:
        cause = "; ".join(_COMPLAINT.findall(log)[-2:]) or " ".join(log.split())[-200:]
        raise AdverbMiningError(f"This needs ffmpeg 4.4 or later with libx264 ({cause}). Try {_HOW_TO_INSTALL}.")


def cut(
    inputs: Sequence[Input], start: float, end: float | None, target: Path, resolution: int, stopping: Event
) -> float | None:
    """Write the first input's picture with the last one's sound. Return the video's length, if it states one."""
    lead = min(inputs[0].lead, start)
    seek = ["-ss", f"{start - lead:.6f}"] if start > lead else []
    command = [*_START]
    for source in inputs:
        command += [*source.options, *seek, "-i", source.location]
    command += ["-ss", f"{lead:.6f}"] if lead else []
    command += ["-t", f"{end - start:.6f}"] if end is not None else []
    # H.264 in browsers needs even sides.
    shrink = f"min(1,{resolution}/min(iw,ih))" if resolution else "1"
    command += ["-vf", f"scale='2*round(iw*{shrink}/2)':'2*round(ih*{shrink}/2)'", *_ENCODING]
    command += ["-map", "0:V:0", "-map", f"{len(inputs) - 1}:a:0?", "-map_metadata", "-1", "-map_chapters", "-1"]
    code, log = _run([*command, "-movflags", "+faststart", "-f", "mp4", f"file:{target.absolute()}"], stopping)

    log = log.replace(inputs[0].location, "the video")  # a file's name must not pass for a site's message
    complaints = list(dict.fromkeys(line.strip() for line in _COMPLAINT.findall(log)))
    stop_if_disk_full(" ".join(complaints), target)
    lost = [line for line in complaints if _LOST_DATA.search(line)]
    if code or lost:
        raise failure_from(f"ffmpeg: {'; '.join(lost[:3] or complaints[-2:]) or f'exit code {code}'}")
    stated = _DURATION.search(log)
    return 3600 * int(stated[1]) + 60 * int(stated[2]) + float(stated[3]) if stated and stated[1] else None


def _run(command: list[str], stopping: Event) -> tuple[int, str]:
    with subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    ) as child:
        while not stopping.is_set():
            with suppress(subprocess.TimeoutExpired):
                log = child.communicate(timeout=0.1)[1].decode(errors="replace")
                # Ctrl-C reaches ffmpeg too, and can end it before the run is told to stop.
                if child.returncode == _INTERRUPTED and "received signal" in log:
                    break
                return child.returncode, log
        child.kill()
    raise Stopped
