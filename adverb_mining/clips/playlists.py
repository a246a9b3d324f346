"""Read HLS playlists (RFC 8216): which segments a stream has, and when each is played."""

from typing import NamedTuple
from urllib.parse import urljoin

from yt_dlp.utils import parse_m3u8_attributes

from adverb_mining.clips.states import FAILED, Failure

_IV_BYTES = 16


class Resource(NamedTuple):
    """A file or a range of its bytes, and what decrypts it if it is encrypted."""

    url: str
    start: int
    stop: int | None
    key_url: str | None
    iv: bytes


class Segment(NamedTuple):
    """A few seconds of a stream.

    Attributes:
        media: Its bytes.
        header: The initialisation section that must be read before it, as fragmented MP4 has.
        start: The second at which it starts, by the playlist's durations, which may be rounded.
        end: The second at which it ends, likewise.
        run: The index of the first segment whose timestamps it continues. A discontinuity begins a new run.
    """

    media: Resource
    header: Resource | None
    start: float
    end: float
    run: int


def renditions(text: str, url: str) -> list[str]:
    """Return the playlists of the first variant of a master playlist, and of its sound. Another playlist has none.

    Args:
        text: The playlist.
        url: Its address.
    """
    lines = _lines(text)
    variants = [line for line in lines if line.startswith("#EXT-X-STREAM-INF:")]
    if not variants:
        return []
    group = parse_m3u8_attributes(variants[0]).get("AUDIO")
    media = [parse_m3u8_attributes(line) for line in lines if line.startswith("#EXT-X-MEDIA:")]
    sounds = [entry for entry in media if entry.get("TYPE") == "AUDIO" and entry.get("GROUP-ID") == group]
    sounds.sort(key=lambda entry: entry.get("DEFAULT") != "YES")
    addresses = [line for line in lines if not line.startswith("#")][:1]
    if sounds and "URI" in sounds[0]:
        addresses.append(sounds[0]["URI"])
    return [urljoin(url, address) for address in addresses]


def read_segments(text: str, url: str) -> list[Segment]:
    """Return the segments of the media playlist `text`, which came from `url`."""
    reader = _Reader(url)
    for line in _lines(text):
        try:
            reader.take(line)
        except (ValueError, KeyError, OverflowError):
            raise Failure(FAILED, f"the stream's playlist has a bad line, {line.partition(':')[0][:40]}") from None
    if not reader.segments:
        raise Failure(FAILED, "the stream's playlist lists no segments")
    return reader.segments


def _lines(text: str) -> list[str]:
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    if not lines or not lines[0].startswith("#EXTM3U"):
        raise Failure(FAILED, "the site sent something else than the stream's playlist")
    return lines


class _Reader:
    """What the tags so far say of the next segment."""

    def __init__(self, url: str) -> None:
        self._url = url
        self._first_number = 0
        self._time = 0.0
        self._seconds = 0.0
        self._byte_range: str | None = None
        self._key: dict[str, str] = {}
        self._header: Resource | None = None
        self._run = 0
        self.segments: list[Segment] = []

    def take(self, line: str) -> None:
        tag, _, value = line.partition(":")
        match tag:
            case "#EXTINF":
                self._seconds = float(value.partition(",")[0])
            case "#EXT-X-MEDIA-SEQUENCE":
                self._first_number = int(value)
            case "#EXT-X-BYTERANGE":
                self._byte_range = value
            case "#EXT-X-DISCONTINUITY":
                self._run = len(self.segments)
            case "#EXT-X-KEY":
                self._take_key(parse_m3u8_attributes(value))
            case "#EXT-X-MAP":
                attributes = parse_m3u8_attributes(value)
                self._header = self._resource(attributes["URI"], attributes.get("BYTERANGE"), follows=0)
            case _ if not line.startswith("#"):
                self._add_segment(line)

    def _take_key(self, key: dict[str, str]) -> None:
        if key["METHOD"] not in ("NONE", "AES-128") or key.get("KEYFORMAT", "identity") != "identity":
            raise Failure(FAILED, f"the stream is protected by {key['METHOD'][:20]}, which is not read")
        self._key = {} if key["METHOD"] == "NONE" else key

    def _add_segment(self, address: str) -> None:
        follows = 0
        if self.segments:
            follows = self.segments[-1].media.stop or 0
            if self.segments[-1].header != self._header:
                self._run = len(self.segments)
        media = self._resource(address, self._byte_range, follows)
        self.segments.append(Segment(media, self._header, self._time, self._time + self._seconds, self._run))
        self._time += self._seconds
        self._byte_range = None

    def _resource(self, address: str, byte_range: str | None, follows: int) -> Resource:
        """A range with no offset starts at the byte `follows`."""
        start = 0
        stop = None
        if byte_range:
            count, _, offset = byte_range.partition("@")
            start = int(offset or follows)
            stop = start + int(count)
        url = urljoin(self._url, address)
        if not self._key:
            return Resource(url, start, stop, None, b"")
        iv = int(self._key["IV"], 16) if "IV" in self._key else self._first_number + len(self.segments)
        return Resource(url, start, stop, urljoin(self._url, self._key["URI"]), iv.to_bytes(_IV_BYTES))
