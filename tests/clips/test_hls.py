"""Clips from HLS: the right frames, from only the segments that hold them."""

import re

import pytest
from Cryptodome.Cipher import AES
from Cryptodome.Util.Padding import pad
from loopback import send
from video_site import ffmpeg, frame_numbers, numbered_video, pitch

A = "aaaaaaaaaaa"
FMP4 = ("-hls_segment_type", "fmp4")
ONE_FILE = ("-hls_flags", "single_file")


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    """Ten seconds, with a keyframe in each."""
    return numbered_video(tmp_path_factory.mktemp("videos") / "video.mp4", "-g", 25)


@pytest.fixture
def host(site, video, tmp_path):
    """Put the video on the site as `name`.m3u8 and its segments, and return yt-dlp's format for that."""

    def run(*options, name="list"):
        folder = tmp_path / name
        folder.mkdir()
        ffmpeg("-i", video, "-c", "copy", "-hls_time", 1, "-hls_list_size", 0, *options, folder / f"{name}.m3u8")
        for path in folder.iterdir():
            site.host(path.name, path.read_bytes())
        stream = {"url": f"{site.url}/files/{name}.m3u8", "protocol": "m3u8_native", "ext": "mp4"}
        site.add(A, formats=[stream])
        return stream

    return run


def assert_exact(download):
    [(_, clip)] = download(A, (6.6, 7.6))
    assert frame_numbers(clip) == list(range(165, 190))
    assert (pitch(clip, 0.28), pitch(clip, 0.48)) == (1400, 1600)


@pytest.mark.parametrize("options", [(), FMP4], ids=["ts", "fmp4"])
def test_only_the_first_segment_and_those_of_the_span_are_fetched(site, host, download, options):
    host(*options)
    assert_exact(download)
    assert sorted(re.findall(r"list(\d)", " ".join(name for name, *_ in site.requests))) == ["0", "6", "7"]
    (_, opening), (over, ending), (past, _) = download(A, (0, 0.4), (8, 12), (12, 13))
    assert frame_numbers(opening) == list(range(10))
    assert frame_numbers(ending) == list(range(200, 250))
    assert (over.state, past.state) == ("shortened", "bad-span")


@pytest.mark.parametrize(
    "options",
    [ONE_FILE, (*FMP4, *ONE_FILE), ("-hls_time", 0.3, "-hls_flags", "split_by_time")],
    ids=["ts ranges", "fmp4 ranges", "segments with no keyframe"],
)
def test_other_ways_to_cut_a_stream(host, download, options):
    host(*options)
    assert_exact(download)


@pytest.mark.parametrize("seconds", [b"0.8", b"1.3"])
def test_timestamps_count_where_the_playlist_s_durations_are_rounded(site, host, download, seconds):
    host()
    site.files["list.m3u8"] = re.sub(rb"(?<=#EXTINF:)[\d.]+", seconds, site.files["list.m3u8"])
    assert_exact(download)


@pytest.mark.parametrize("stated_iv", [None, 77])
def test_encrypted_segments(site, host, download, stated_iv):
    host("-start_number", 3)
    key = bytes(range(16))
    for number in range(3, 13):
        cipher = AES.new(key, AES.MODE_CBC, (stated_iv or number).to_bytes(16))
        site.files[f"list{number}.ts"] = cipher.encrypt(pad(site.files[f"list{number}.ts"], 16))
    tag = f'#EXT-X-KEY:METHOD=AES-128,URI="{site.host("key", key)}"'
    if stated_iv:
        tag += f",IV=0x{stated_iv:032x}"
    site.files["list.m3u8"] = site.files["list.m3u8"].replace(b"#EXTINF", f"{tag}\n#EXTINF".encode(), 1)
    assert_exact(download)


@pytest.mark.parametrize("chosen_by", ["yt-dlp", "yt-dlp, which knows no codecs", "us"])
def test_sound_in_a_playlist_of_its_own(site, host, download, chosen_by):
    picture = host("-an", *FMP4, name="picture")
    sound = host("-vn", "-hls_time", 2.5, name="sound")
    master = (
        b'#EXTM3U\n#EXT-X-MEDIA:TYPE=AUDIO,GROUP-ID="a",NAME="a",URI="sound.m3u8"\n'
        b'#EXT-X-STREAM-INF:BANDWIDTH=1,AUDIO="a"\npicture.m3u8\n'
    )
    if chosen_by == "us":
        site.add(A, formats=[picture | {"url": site.host("master.m3u8", master)}])
    elif chosen_by == "yt-dlp":
        site.add(A, formats=[picture | {"acodec": "none"}, sound | {"vcodec": "none"}])
    else:
        site.add(A, formats=[picture, sound | {"vcodec": "none"}])
    assert_exact(download)


@pytest.mark.parametrize("options", [(), FMP4], ids=["ts", "fmp4"])
def test_a_span_across_a_discontinuity(site, host, download, options):
    host(*options)
    once = site.files["list.m3u8"].replace(b"#EXT-X-ENDLIST", b"#EXT-X-DISCONTINUITY")
    site.files["list.m3u8"] = once + once[once.index(b"#EXTINF") :]
    (_, across), (_, after) = download(A, (9.4, 10.6), (13.2, 13.6))
    assert frame_numbers(across) == [*range(235, 250), *range(15)]
    assert frame_numbers(after) == list(range(80, 90))


@pytest.mark.parametrize(
    ("answer", "state", "cause"),
    [
        (404, "failed", "404"),
        (429, "rate-limited", "429"),
        (lambda request: send(request, b"<html>"), "failed", "no picture"),
    ],
)
def test_a_segment_that_is_refused_gives_no_clip(site, host, download, answer, state, cause):
    host()
    site.refusals["list7.ts"] = [answer]
    [(entry, clip)] = download(A, (6.6, 7.6))
    assert (entry.state, clip) == (state, None) and cause in entry.detail


@pytest.mark.parametrize(
    ("playlist", "cause"),
    [
        ("<html>", "something else"),
        ("#EXTM3U", "no segments"),
        ("#EXTM3U\n#EXTINF:long\na.ts", "bad line"),
        ('#EXTM3U\n#EXT-X-KEY:METHOD=SAMPLE-AES,URI="skd://a"\n#EXTINF:10\na.ts', "protected"),
        ("#EXTM3U\n#EXTINF:10\n{file}", "not on the web"),
    ],
)
def test_a_playlist_that_cannot_be_used(site, video, download, playlist, cause):
    url = site.host("list.m3u8", playlist.format(file=video.as_uri()).encode())
    site.add(A, formats=[{"url": url, "protocol": "m3u8_native", "ext": "mp4"}])
    [(entry, _)] = download(A, (1, 2))
    assert entry.state == "failed" and cause in entry.detail


def test_a_range_that_its_file_does_not_hold_gives_no_clip(site, host, download):
    host(*ONE_FILE)
    site.files["list.ts"] = site.files["list.ts"][:-1000]
    [(entry, _)] = download(A, (9, 10))
    assert entry.state == "failed" and "ends before byte" in entry.detail


def test_a_segment_on_another_host_gets_no_credentials(site, host, download):
    site.add(A, formats=[host() | {"http_headers": {"Authorization": "secret"}}])
    elsewhere = site.url.replace("127.0.0.1", "localhost")
    site.files["list.m3u8"] = site.files["list.m3u8"].replace(b"list7", f"{elsewhere}/files/list7".encode())
    assert_exact(download)
    sent = {name: headers["Authorization"] for name, _, headers in site.requests}
    assert (sent["list6.ts"], sent["list7.ts"]) == ("secret", None)


@pytest.mark.parametrize("apart", [False, True], ids=["one playlist", "two playlists"])
def test_sound_that_outlasts_the_picture_gives_a_shortened_clip(site, host, download, apart):
    six_seconds = ("-c:v", "libx264", "-g", 25, "-vf", "trim=end=6")
    if apart:
        picture = host(*six_seconds, "-an", name="picture") | {"acodec": "none"}
        site.add(A, formats=[picture, host("-vn", name="sound") | {"vcodec": "none"}])
    else:
        host(*six_seconds, "-hls_flags", "split_by_time")
    (over, clip), (past, _) = download(A, (4, 9), (8, 9))
    assert (over.state, past.state) == ("shortened", "bad-span")
    assert frame_numbers(clip) == list(range(100, 150))
