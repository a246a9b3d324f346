"""Time `download clips` against yt-dlp's own cutting, over a server on the loopback address.

Both fetch the same spans with the same encoder settings and number of workers. Only ours checks the clips.
"""

import argparse
import csv
import os
import socket
import subprocess
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from yt_dlp import YoutubeDL
from yt_dlp.utils import download_range_func

from adverb_mining import download_clips
from adverb_mining.clips.ledger import CLIPS, Entry, ledger_path
from adverb_mining.defaults import WORKERS

VIDEO_SECONDS = 600
SPANS = [(63.4, 73.4), (401.7, 411.7)]
SAME_ENCODING = ["-preset", "veryfast", "-crf", "21", "-aac_coder", "fast", "-ac", "2", "-b:a", "128k"]


class Ranges(BaseHTTPRequestHandler):
    """Serves one video under any name, and counts the bytes that the client's socket took."""

    content = memoryview(b"")
    sent: list[int] = []  # noqa: RUF012

    def do_GET(self) -> None:
        self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 1 << 16)
        start, size = int(self.headers.get("Range", "bytes=0-")[6:].partition("-")[0]), len(self.content)
        self.send_response(206 if "Range" in self.headers else 200)
        self.send_header("Content-Type", "video/mp4")
        self.send_header("Content-Range", f"bytes {start}-{size - 1}/{size}")
        self.send_header("Content-Length", str(size - start))
        self.end_headers()
        with suppress(ConnectionError):
            for place in range(start, size, 1 << 16):
                self.sent.append(self.wfile.write(self.content[place : place + (1 << 16)]))

    def log_message(self, *_: object) -> None:
        pass


def make_video(folder: Path) -> Path:
    ffmpeg, part, whole = ["ffmpeg", "-nostdin", "-v", "error"], folder / "part.mp4", folder / "whole.mp4"
    sources = ["-f", "lavfi", "-i", "testsrc2=size=854x480:rate=30", "-f", "lavfi", "-i", "sine"]
    subprocess.run([*ffmpeg, *sources, "-t", "5", "-preset", "veryfast", "-b:v", "1M", part], check=True)
    looped = ["-stream_loop", str(VIDEO_SECONDS // 5 - 1), "-i", part, "-c", "copy", "-movflags", "+faststart"]
    subprocess.run([*ffmpeg, *looped, whole], check=True)
    return whole


def write_annotations(path: Path, clips: list[Entry]) -> Path:
    with path.open("w", newline="") as file:
        rows = ([clip.id, *clip.source, "walk"] for clip in clips)
        csv.writer(file).writerows([["clip_id", "youtube_id", "start_time", "end_time", "action"], *rows])
    return path


def with_yt_dlp(urls: list[str], folder: Path) -> None:
    options = {
        "quiet": True,
        "noprogress": True,
        "outtmpl": f"{folder}/%(id)s_%(section_start)s.%(ext)s",
        "download_ranges": download_range_func(None, SPANS),
        "force_keyframes_at_cuts": True,
        "external_downloader_args": {"ffmpeg_o": SAME_ENCODING},
    }
    with ThreadPoolExecutor(WORKERS) as pool:
        list(pool.map(lambda url: YoutubeDL(dict(options)).download([url]), urls))
    assert len(list(folder.glob("*.mp4"))) == len(urls) * len(SPANS)


def time_second_run(folder: Path, count: int) -> float:
    """Every clip is there, and the ledger says so."""
    (out := folder / f"finished-{count}").mkdir()
    clips = [Entry(f"c{n}", f"{n:011}", 0.0, 10.0, "done", file=f"c{n}.mp4", size=1) for n in range(count)]
    for clip in clips:
        (out / f"{clip.id}.mp4").write_bytes(b"x")
    ledger_path(out, CLIPS).write_bytes(b"".join(clip.line() for clip in clips))
    annotations, began = write_annotations(folder / "finished.csv", clips), time.perf_counter()
    assert download_clips(annotations, out, limit=0).counts == {"done": count}
    return time.perf_counter() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--videos", type=int, default=6)
    parser.add_argument("--finished", type=int, nargs="*", default=[15_000, 150_000], help="sizes for a second run")
    arguments = parser.parse_args()
    os.environ["no_proxy"] = "127.0.0.1"
    with tempfile.TemporaryDirectory() as name, ThreadingHTTPServer(("127.0.0.1", 0), Ranges) as server:
        folder = Path(name)
        Ranges.content = memoryview(make_video(folder).read_bytes())
        threading.Thread(target=server.serve_forever, daemon=True).start()
        urls = [f"http://127.0.0.1:{server.server_port}/{n}.mp4" for n in range(arguments.videos)]
        clips = [Entry(f"{n}_{start}", url, start, end) for n, url in enumerate(urls) for start, end in SPANS]
        annotations = write_annotations(folder / "annotations.csv", clips)
        YoutubeDL({"quiet": True}).extract_info(urls[0], download=False)  # neither pays for loading the extractors

        def ours() -> None:
            assert download_clips(annotations, folder / "ours", per_hour=0).counts == {"done": len(clips)}

        seconds = {}
        for label, run in (("download clips", ours), ("yt-dlp", lambda: with_yt_dlp(urls, folder / "theirs"))):
            Ranges.sent.clear()
            began, cpu = time.perf_counter(), sum(os.times()[:4])
            run()
            seconds[label], cpu = time.perf_counter() - began, sum(os.times()[:4]) - cpu
            share = sum(Ranges.sent) / (len(urls) * len(Ranges.content))
            print(
                f"{label}: {seconds[label] / len(clips):.2f} s a clip ({cpu / len(clips):.2f} s of CPU), "
                f"{share:.1%} of the videos' bytes for {10 * len(SPANS) / VIDEO_SECONDS:.1%} of their length"
            )
        print(f"Our time over yt-dlp's: {seconds['download clips'] / seconds['yt-dlp']:.2f}")
        server.shutdown()
        for count in arguments.finished:
            print(f"A second run over {count:,} finished clips: {time_second_run(folder, count):.1f} s")


if __name__ == "__main__":
    main()
