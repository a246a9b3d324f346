"""A video site on the loopback address, and the yt-dlp extractor that stands in for YouTube's.

    with video_site(monkeypatch) as site:
        site.add("aaaaaaaaaaa", numbered_video(tmp_path / "a.mp4"))
        adverb_mining.download_clips(write_clips(tmp_path / "clips.csv", [("a", "aaaaaaaaaaa", 1, 2)]), out, per_hour=0)

While it runs, yt-dlp has no other extractor, so nothing can reach a real site.
"""

import csv
import json
import shutil
import subprocess
import time
from collections import Counter, defaultdict
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

import av
import numpy as np
from loopback import send, serve
from needs import need
from yt_dlp import YoutubeDL
from yt_dlp.extractor.common import InfoExtractor
from yt_dlp.utils import ExtractorError

FPS = 25
_STEP = 12


def ffmpeg(*arguments):
    need(shutil.which("ffmpeg"), "needs ffmpeg")
    subprocess.run(["ffmpeg", "-nostdin", "-v", "error", "-y", *map(str, arguments)], check=True)


def numbered_video(path, *options, seconds=10, size="64x48"):
    """Write a video whose two halves show each frame's number in base 16, and whose second n sounds 200(n+1) Hz."""
    shade = f"32+{_STEP}*if(lt(X,W/2),mod(floor(N/16),16),mod(N,16))"
    ffmpeg(
        *("-f", "lavfi", "-i", f"color=size={size}:rate={FPS}:duration={seconds},geq=lum='{shade}':cb=128:cr=128"),
        *("-f", "lavfi", "-i", f"aevalsrc='sin(2*PI*200*floor(t+1)*t)/2':s=16000:d={seconds}"),
        *("-g", 100, "-sc_threshold", 0, *options, path),
    )
    return path


def frame_numbers(path):
    """Read back which frames of a numbered video a clip holds."""
    with av.open(str(path)) as container:
        pictures = [frame.to_ndarray(format="yuv420p")[: frame.height] for frame in container.decode(video=0)]
    width = pictures[0].shape[1]
    numbers = []
    for picture in pictures:
        high = _digit(picture[:, width // 4])
        low = _digit(picture[:, 3 * width // 4])
        numbers.append(16 * high + low)
    return numbers


def _digit(pixels):
    return round((pixels.mean() - 32) / _STEP)


def pitch(path, second):
    """Read back the frequency that a clip of a numbered video sounds at this second."""
    with av.open(str(path)) as container:
        frames = list(container.decode(audio=0))
    rate = frames[0].sample_rate
    sound = np.concatenate([frame.to_ndarray()[0] for frame in frames])[int(second * rate) :][: rate // 10]
    return 10 * int(np.abs(np.fft.rfft(sound)).argmax())


def write_clips(path, clips):
    """Write annotations for (clip id, video, start, end) rows."""
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["clip_id", "youtube_id", "start_time", "end_time", "action", "adverb"])
        for clip in clips:
            writer.writerow([*clip, "walk", "slowly"])
    return path


class FakeSite:
    """The videos that the site offers, the answers that it is to refuse with, and the requests so far."""

    def __init__(self):
        self.url = ""
        self.pages = {}
        self.files = {}
        self.refusals = defaultdict(list)
        """For a video's id or a file's name: the first answers. Each is a message, a status or a handler."""
        self.requests = []
        """(video id or file name, when, headers)"""

    def add(self, video, *streams, **facts):
        """Offer a video as one file, or as a picture and a sound. `facts` go into yt-dlp's information on it."""
        formats = [{"url": self.host(f"{video}-{path.name}", path.read_bytes())} for path in streams]
        if len(formats) == 2:
            formats = [formats[0] | {"acodec": "none"}, formats[1] | {"vcodec": "none"}]
        self.pages[video] = {"formats": formats or [{"url": f"{self.url}/files/unused.mp4"}]} | facts

    def host(self, name, content):
        self.files[name] = content
        return f"{self.url}/files/{name}"

    def asked(self):
        """How often each video's page was asked for."""
        return Counter(name for name, *_ in self.requests if name not in self.files)

    def respond(self, request):
        _, kind, name = urlsplit(request.path).path.split("/", 2)
        self.requests.append((name, time.monotonic(), request.headers))
        refusal = self.refusals[name].pop(0) if self.refusals[name] else None
        with suppress(ConnectionError):  # the client hangs up when it has enough
            if callable(refusal):
                refusal(request)
            elif isinstance(refusal, int):
                send(request, b"", refusal)
            elif kind == "files":
                send(request, self.files.get(name, b""), 200 if name in self.files else 404)
            else:
                page = {"error": refusal} if refusal else self.pages.get(name, {"error": "Video unavailable"})
                send(request, json.dumps(page).encode())


def client_for(url):
    """Return a stand-in for the class YoutubeDL, which takes YouTube's addresses to this site."""

    class LoopbackIE(InfoExtractor):
        _VALID_URL = r"https://www\.youtube\.com/watch\?v=(?P<id>[\w-]{11})$"

        def _real_extract(self, address):
            video = self._match_id(address)
            page = self._download_json(f"{url}/watch/{video}", video)
            if "error" in page:
                raise ExtractorError(page["error"], expected=True)
            for warning in page.pop("warnings", []):
                self.report_warning(warning)
            return {"id": video, "title": "../A title; $(touch pwned)"} | page

    def client(options):
        made = YoutubeDL(options | {"cachedir": False}, auto_init=False)
        made.add_info_extractor(LoopbackIE())
        return made

    return client


@contextmanager
def video_site(monkeypatch):
    """Yield a running site, to which yt-dlp takes every YouTube address."""
    site = FakeSite()
    with serve(lambda request: site.respond(request)) as site.url:
        monkeypatch.setenv("no_proxy", "127.0.0.1,localhost")
        monkeypatch.setattr("adverb_mining.clips.site.YoutubeDL", client_for(site.url))
        yield site
