"""Time `download clips` against yt-dlp's own cutting, over a server on the loopback address.

Both fetch the same spans with the same encoder settings and number of workers, each of which keeps its client.
Only ours checks the clips.
"""

import argparse
import csv
import math
import os
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from yt_dlp import YoutubeDL
from yt_dlp.utils import download_range_func

from adverb_mining import download_clips
from adverb_mining.clips.ledger import CLIPS, Entry, ledger_log
from adverb_mining.defaults import DOWNLOAD_WORKERS

VIDEO_SECONDS = 600
SPANS = [(63.4, 73.4), (401.7, 411.7)]
SPAN_SECONDS = 10
CHUNK_BYTES = 1 << 16
THROTTLED_BYTES_A_SECOND = 32 << 10
CASES = {"mp4": "whole.mp4", "throttled": "throttled/whole.mp4", "hls": "ts.m3u8", "fmp4": "fmp4.m3u8"}
SAME_ENCODING = ["-preset", "veryfast", "-crf", "21", "-aac_coder", "fast", "-ac", "2", "-b:a", "128k"]


class Ranges(BaseHTTPRequestHandler):
    """Serves the `files` in any folder, and counts the bytes that the client's socket took.

    In a folder named `throttled`, a request with no last byte is answered as slowly as YouTube is reported to.
    """

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    latency = 0.0
    bytes_a_second = math.inf
    files: dict[str, memoryview] = {}  # noqa: RUF012
    sent: list[int] = []  # noqa: RUF012

    def handle(self) -> None:
        self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, CHUNK_BYTES)
        time.sleep(2 * self.latency)  # the handshakes of TCP and TLS
        with suppress(ConnectionError):
            super().handle()

    def do_GET(self) -> None:
        time.sleep(self.latency)
        name = self.path.rpartition("/")[2]
        content = self.files[name]
        first, _, last = self.headers.get("Range", "bytes=0-").removeprefix("bytes=").partition("-")
        start = int(first)
        stop = min(int(last) + 1, len(content)) if last else len(content)
        self.send_response(206 if "Range" in self.headers else 200)
        self.send_header("Content-Type", "application/vnd.apple.mpegurl" if name.endswith(".m3u8") else "video/mp4")
        self.send_header("Content-Range", f"bytes {start}-{stop - 1}/{len(content)}")
        self.send_header("Content-Length", str(stop - start))
        self.end_headers()
        for place in range(start, stop, CHUNK_BYTES):
            self.sent.append(self.wfile.write(content[place : min(place + CHUNK_BYTES, stop)]))
            is_throttled = "/throttled/" in self.path and not last
            time.sleep(CHUNK_BYTES / (THROTTLED_BYTES_A_SECOND if is_throttled else self.bytes_a_second))

    def log_message(self, *_: object) -> None:
        pass


def make_videos(folder: Path) -> None:
    """Write a long 480p video, by repeating five seconds of a test pattern, as one file and as both kinds of HLS."""
    ffmpeg = ["ffmpeg", "-nostdin", "-v", "error"]
    part = folder / "part.mp4"
    whole = folder / "whole.mp4"
    sources = ["-f", "lavfi", "-i", "testsrc2=size=854x480:rate=30", "-f", "lavfi", "-i", "sine"]
    subprocess.run([*ffmpeg, *sources, "-t", "5", "-preset", "veryfast", "-b:v", "1M", part], check=True)
    looped = ["-stream_loop", str(VIDEO_SECONDS // 5 - 1), "-i", part, "-c", "copy", "-movflags", "+faststart"]
    subprocess.run([*ffmpeg, *looped, whole], check=True)
    hls = [*ffmpeg, "-i", whole, "-c", "copy", "-hls_time", "5", "-hls_playlist_type", "vod"]
    subprocess.run([*hls, folder / "ts.m3u8"], check=True)
    subprocess.run([*hls, "-hls_segment_type", "fmp4", folder / "fmp4.m3u8"], check=True)


def write_annotations(path: Path, clips: list[Entry]) -> Path:
    """Write the clips as a table of annotations."""
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["clip_id", "youtube_id", "start_time", "end_time", "action"])
        for clip in clips:
            writer.writerow([clip.id, clip.video, clip.start, clip.end, "walk"])
    return path


def with_yt_dlp(urls: list[str], folder: Path) -> None:
    """Fetch the spans of each video with yt-dlp's own cutting."""
    options = {
        "quiet": True,
        "noprogress": True,
        "outtmpl": f"{folder}/%(number)s_%(section_start)s.%(ext)s",
        "download_ranges": download_range_func(None, SPANS),
        "force_keyframes_at_cuts": True,
        "external_downloader_args": {"ffmpeg_o": SAME_ENCODING},
    }

    def download(worker: int) -> None:
        with YoutubeDL(dict(options)) as client:
            for number in range(worker, len(urls), DOWNLOAD_WORKERS):
                client.extract_info(urls[number], extra_info={"number": number})

    with ThreadPoolExecutor(DOWNLOAD_WORKERS) as pool:
        list(pool.map(download, range(min(DOWNLOAD_WORKERS, len(urls)))))
    assert len(list(folder.glob("*.mp4"))) == len(urls) * len(SPANS)


def with_download_clips(annotations: Path, folder: Path, count: int) -> None:
    """Fetch the annotated clips with our own command."""
    assert download_clips(annotations, folder, per_hour=0).counts == {"done": count}


def cpu_seconds() -> float:
    """The CPU time of this process and its finished children."""
    times = os.times()
    return times.user + times.system + times.children_user + times.children_system


def time_download(label: str, download: Callable[[], None], video_count: int) -> float:
    """Print the time for each clip and the share of bytes sent, and return the seconds in all."""
    Ranges.sent.clear()
    began = time.perf_counter()
    cpu_before = cpu_seconds()
    download()
    seconds = time.perf_counter() - began
    cpu = cpu_seconds() - cpu_before
    clip_count = video_count * len(SPANS)
    share_of_bytes = sum(Ranges.sent) / (video_count * len(Ranges.files["whole.mp4"]))
    share_of_length = SPAN_SECONDS * len(SPANS) / VIDEO_SECONDS
    print(
        f"{label}: {seconds / clip_count:.2f} s a clip ({cpu / clip_count:.2f} s of CPU), "
        f"{share_of_bytes:.1%} of the videos' bytes for {share_of_length:.1%} of their length"
    )
    return seconds


def compare_downloads(folder: Path, urls: list[str], *, with_theirs: bool) -> None:
    """Time our way of fetching the spans of the videos, and perhaps yt-dlp's."""
    folder.mkdir()
    clips = []
    for number, url in enumerate(urls):
        for start, end in SPANS:
            clips.append(Entry(f"{number}_{start}", url, start, end))
    annotations = write_annotations(folder / "annotations.csv", clips)
    # Neither pays for its imports here. time_commands counts those.
    YoutubeDL({"quiet": True}).extract_info(urls[0], download=False)
    download_clips(annotations, folder / "ours", limit=0)
    ours = time_download(
        "download clips", lambda: with_download_clips(annotations, folder / "ours", len(clips)), len(urls)
    )
    if not with_theirs:
        return
    theirs = time_download("yt-dlp", lambda: with_yt_dlp(urls, folder / "theirs"), len(urls))
    print(f"Our time over yt-dlp's: {ours / theirs:.2f}")


def time_commands(folder: Path, url: str) -> None:
    """Time both as commands, start-up included, on a single clip."""
    start, end = SPANS[0]
    annotations = write_annotations(folder / "one.csv", [Entry("one", url, start, end)])
    cutting = ["--download-sections", f"*{start}-{end}", "--force-keyframes-at-cuts"]
    encoding = ["--downloader-args", f"ffmpeg_o:{' '.join(SAME_ENCODING)}"]
    commands = {
        "download clips": ["adverb_mining", "download", "clips", annotations, "--out", folder / "ours-one"],
        "yt-dlp": ["yt_dlp", "--ignore-config", *cutting, *encoding, "-P", folder / "theirs-one", url],
    }
    for label, command in commands.items():
        began = time.perf_counter()
        subprocess.run([sys.executable, "-m", *command], check=True, capture_output=True)
        print(f"{label}, as a command for one clip: {time.perf_counter() - began:.2f} s")


def time_second_run(folder: Path, count: int) -> float:
    """Time a run where every clip is there already, and the ledger says so."""
    out = folder / f"finished-{count}"
    out.mkdir()
    clips = []
    for number in range(count):
        name = f"c{number}.mp4"
        (out / name).write_bytes(b"x")
        clips.append(Entry(f"c{number}", f"{number:011}", 0.0, 10.0, "done", file=name, size=1))
    ledger_log(out, CLIPS).rewrite(map(Entry._asdict, clips), folder / "ledger.tmp")
    annotations = write_annotations(folder / "finished.csv", clips)
    began = time.perf_counter()
    assert download_clips(annotations, out, limit=0).counts == {"done": count}
    return time.perf_counter() - began


def main() -> None:
    """Print the figures."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--videos", type=int, default=6)
    parser.add_argument("--cases", nargs="*", choices=CASES, default=list(CASES))
    parser.add_argument("--latency", type=float, default=0.0, help="seconds of a round trip to the server")
    parser.add_argument("--megabits", type=float, default=math.inf, help="that each connection carries in a second")
    parser.add_argument("--finished", type=int, nargs="*", default=[15_000, 150_000], help="sizes for a second run")
    arguments = parser.parse_args()
    os.environ["no_proxy"] = "127.0.0.1"
    with tempfile.TemporaryDirectory() as name, ThreadingHTTPServer(("127.0.0.1", 0), Ranges) as server:
        folder = Path(name)
        make_videos(folder)
        Ranges.files = {path.name: memoryview(path.read_bytes()) for path in folder.iterdir()}
        Ranges.latency = arguments.latency
        Ranges.bytes_a_second = arguments.megabits * 1e6 / 8
        threading.Thread(target=server.serve_forever, daemon=True).start()
        for case in arguments.cases:
            print(case)
            urls = [f"http://127.0.0.1:{server.server_port}/{n}/{CASES[case]}" for n in range(arguments.videos)]
            # yt-dlp's cutting would take a minute for each throttled clip, and fails on fMP4 with ffmpeg 5.
            compare_downloads(folder / case, urls, with_theirs=case in ("mp4", "hls"))
        time_commands(folder, f"http://127.0.0.1:{server.server_port}/whole.mp4")
        server.shutdown()
        for count in arguments.finished:
            print(f"A second run over {count:,} finished clips: {time_second_run(folder, count):.1f} s")


if __name__ == "__main__":
    main()
