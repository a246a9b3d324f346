"""Certificates, proxies, ranges and deadlines, against servers on the loopback address."""

import os
import select
import shutil
import socket
import ssl
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

import pytest
import requests
from loopback import send, serve
from needs import need
from video_site import ffmpeg, frame_numbers

from adverb_mining import download_subtitles
from adverb_mining.clips import cutter, tracks, visit
from adverb_mining.clips.relay import running_relay
from adverb_mining.clips.site import Site
from adverb_mining.clips.states import Stopped

A = "aaaaaaaaaaa"
STREAM = f"{A}-video.mp4"
SPAN = (6.6, 7.6)
FRAMES = list(range(165, 190))
CA_VARIABLES = ("SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")
PROXY_VARIABLES = ("http_proxy", "https_proxy", "all_proxy", "no_proxy")


@pytest.fixture(scope="module")
def large(video, tmp_path_factory):
    """The video at 24 Mbit/s, with a keyframe in each second and its index at the end."""
    path = tmp_path_factory.mktemp("large") / "video.mp4"
    padded = ("-b:v", "24M", "-minrate", "24M", "-maxrate", "24M", "-bufsize", "1M", "-nal-hrd", "cbr")
    ffmpeg("-i", video, "-g", 25, *padded, "-c:a", "copy", path)
    return path


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    """A self-signed certificate for 127.0.0.1, with its key."""
    need(shutil.which("openssl"), "needs openssl")
    path = tmp_path_factory.mktemp("tls") / "certificate.pem"
    key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes", "-keyout", path.with_suffix(".key")]
    names = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run(["openssl", "req", "-x509", *key, *names, "-out", path], check=True, capture_output=True)
    return path


@pytest.fixture
def secure_url(site, video, certificate, monkeypatch):
    """Offer the video's stream over TLS, and return its address."""
    for name in CA_VARIABLES:
        monkeypatch.delenv(name, raising=False)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, certificate.with_suffix(".key"))
    site.add(A, video)
    with serve(lambda request: site.respond(request), tls) as url:
        site.pages[A]["formats"][0]["url"] = f"{url}/files/{STREAM}?signature=secret"
        yield url


@contextmanager
def proxy(site, targets):
    """Yield a proxy to servers on the loopback address, which adds what it is asked for to `targets`."""

    def respond(request):
        targets.append(request.path)
        if request.command == "GET":
            site.respond(request)
            return
        port = int(request.path.rpartition(":")[2])
        with socket.create_connection(("127.0.0.1", port)) as server, suppress(ConnectionError):
            request.send_response(200)
            request.end_headers()
            other_end = {request.connection: server, server: request.connection}
            while True:
                ready = select.select(list(other_end), [], [])[0][0]
                data = ready.recv(1 << 16)
                if not data:
                    return
                other_end[ready].sendall(data)

    with serve(respond) as url:
        yield url


def ranges(site):
    """The first and last byte of each request for the stream. An open-ended one is an error."""
    asked = [headers["Range"] for name, _, headers in site.requests if name == STREAM]
    return [tuple(map(int, text.removeprefix("bytes=").split("-"))) for text in asked]


def test_a_certificate_is_checked_and_a_network_s_own_can_be_trusted(
    site, secure_url, download, certificate, monkeypatch
):
    [(entry, _)] = download(A, SPAN)
    assert (entry.state, entry.attempts) == ("unreachable", 0)
    assert "SSL_CERT_FILE" in entry.detail and "signed certificate" in entry.detail and "secret" not in entry.detail
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    [stream] = site.pages[A]["formats"]
    site.pages[A]["formats"] = [{"url": stream["url"].replace("127.0.0.1", "localhost")}]
    assert "mismatch" in download(A, SPAN)[0][0].detail
    assert not ranges(site)
    site.pages[A]["formats"] = [stream]
    assert frame_numbers(download(A, SPAN)[0][1]) == FRAMES


@pytest.mark.parametrize(("variable", "impersonate"), [("REQUESTS_CA_BUNDLE", None), ("CURL_CA_BUNDLE", "chrome")])
def test_the_authorities_that_other_tools_are_given(
    site, secure_url, download, certificate, monkeypatch, variable, impersonate
):
    monkeypatch.setenv(variable, str(certificate))
    site.pages[A]["formats"][0]["impersonate"] = impersonate
    assert frame_numbers(download(A, SPAN)[0][1]) == FRAMES
    assert ("sec-ch-ua" in site.requests[-1][2]) == bool(impersonate)
    assert "SSL_CERT_FILE" not in os.environ


@pytest.mark.parametrize(
    ("variable", "exempt"), [("HTTPS_PROXY", ""), ("ALL_PROXY", ""), ("http_proxy", ""), ("ALL_PROXY", "127.0.0.1")]
)
def test_streams_take_the_proxy_and_the_relay_does_not(
    site, secure_url, download, certificate, monkeypatch, variable, exempt
):
    for name in PROXY_VARIABLES:
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    monkeypatch.setenv("NO_PROXY", exempt)
    targets = []
    with proxy(site, targets) as url:
        monkeypatch.setenv(variable, url)
        assert frame_numbers(download(A, SPAN)[0][1]) == FRAMES
    expected = set() if exempt else {urlsplit(secure_url).netloc}
    assert set(targets) - {f"{site.url}/watch/{A}"} == expected


def test_requests_keep_to_the_site_s_chunk_size_and_to_about_the_span(site, large, download):
    site.add(A, large)
    site.pages[A]["formats"][0]["downloader_options"] = {"http_chunk_size": 200_000}
    [(_, clip)] = download(A, SPAN)
    assert frame_numbers(clip) == FRAMES
    counts = [last - first + 1 for first, last in ranges(site)]
    assert max(counts) == 200_000
    assert sum(counts) < large.stat().st_size / 2


@pytest.mark.parametrize("states_size", [True, False])
def test_a_server_that_ignores_ranges_sends_a_video_once(site, large, video, download, states_size):
    site.add(A, large)

    def whole(request):
        request.send_response(200)
        if states_size:
            request.send_header("Content-Length", str(len(site.files[STREAM])))
        request.end_headers()
        request.wfile.write(site.files[STREAM])

    site.refusals[STREAM] = [whole, 403]
    assert frame_numbers(download(A, SPAN)[0][1]) == FRAMES
    site.add(A, video)
    site.refusals[STREAM] = [whole, 403]
    assert frame_numbers(download(A, (9, None))[0][1]) == list(range(225, 250))


def test_a_stream_is_taken_up_after_each_drop_and_each_passing_error(site, video, download):
    site.add(A, video)
    site.refusals[STREAM] = [lambda request: send(request, site.files[STREAM], cut_at=3000), 503] * 30
    assert frame_numbers(download(A, SPAN)[0][1]) == FRAMES


@pytest.mark.parametrize(("status", "state"), [(403, "failed"), (429, "rate-limited")])
def test_a_refusal_midway_keeps_its_state_and_its_cause(site, large, download, status, state):
    site.add(A, large)
    site.refusals[STREAM] = [*[None] * 12, *[status] * 9]
    [(entry, clip)] = download(A, (0, 10))
    assert (entry.state, clip) == (state, None) and f"HTTP Error {status}" in entry.detail


def test_a_redirect_to_another_host_carries_no_credentials(site, video, download, tmp_path):
    (tmp_path / "cookies.txt").write_text("# Netscape HTTP Cookie File\n127.0.0.1\tFALSE\t/\tFALSE\t0\tviewer\tme\n")
    site.add(A, video, http_headers={"Authorization": "secret"})
    moved = site.host("moved.mp4", video.read_bytes()).replace("127.0.0.1", "localhost")
    site.refusals[STREAM] = [lambda request: send(request, b"", 302, {"Location": moved})] * 9
    assert frame_numbers(download(A, SPAN, cookies=tmp_path / "cookies.txt")[0][1]) == FRAMES
    sent = {(name, headers["Cookie"], headers["Authorization"]) for name, _, headers in site.requests if name != A}
    assert sent == {(STREAM, "viewer=me", "secret"), ("moved.mp4", None, None)}


def test_ffmpeg_follows_no_address_in_a_stream(site, video, download):
    site.add(A, video)
    other = site.host("other.mp4", video.read_bytes())
    site.files[STREAM] = f"#EXTM3U\n#EXT-X-TARGETDURATION:10\n#EXTINF:10,\n{other}\n#EXT-X-ENDLIST\n".encode()
    assert download(A, SPAN)[0][0].state == "failed"
    assert {name for name, *_ in site.requests} == {A, STREAM}


def test_the_relay_serves_only_what_it_was_given(site):
    def ask(visit):
        with running_relay(visit) as relay:
            url = relay.offer(lambda start: ([b"video"], 5), lead=0).location
            return requests.get(url, timeout=30).content, requests.get(url[:-1], timeout=30).status_code

    assert Site({}, None, None, None, [], threading.Event()).visit(ask) == (b"video", 404)


class Trickle:
    """An answer that never ends. `began` and `hung_up` tell how far it has got."""

    def __init__(self):
        self.began = threading.Event()
        self.hung_up = threading.Event()

    def __call__(self, request):
        request.send_response(200)
        request.send_header("Content-Length", "1000000")
        request.end_headers()
        self.began.set()
        with suppress(ConnectionError):
            while True:
                request.wfile.write(b" ")
                time.sleep(0.02)
        self.hung_up.set()


def hurry(monkeypatch, trickle):
    """Make the deadline's clock run fast once a trickle has begun."""
    count_tick = visit.Visit._count_tick

    def hurried(self):
        for _ in range(300 if trickle.began.is_set() else 1):
            count_tick(self)

    monkeypatch.setattr(visit.Visit, "_count_tick", hurried)


def our_threads():
    return [thread for thread in threading.enumerate() if "guarded" in thread.name]


@pytest.mark.parametrize("slow", [A, STREAM, "list.m3u8", "track.vtt", "impersonated.vtt"])
def test_a_trickle_is_broken_off_and_left_to_be_tried_again(site, video, download, tmp_path, monkeypatch, slow):
    site.add(A, video)
    if slow.endswith(".m3u8"):
        ffmpeg("-i", video, "-c", "copy", "-hls_time", 20, tmp_path / slow)
        urls = [site.host(path.name, path.read_bytes()) for path in sorted(tmp_path.glob("list*"))]
        site.add(A, formats=[{"url": urls[0], "protocol": "m3u8_native", "ext": "mp4"}])
    if slow.endswith(".vtt"):
        track = {"ext": "vtt", "url": site.host(slow, b"WEBVTT"), "impersonate": slow == "impersonated.vtt"}
        site.pages[A]["subtitles"] = {"en": [track]}

    def run():
        if slow.endswith(".vtt"):
            return download_subtitles(A, tmp_path / "out", per_hour=0).entries[0]
        return download(A, (1, 1.2))[0][0]

    trickle = Trickle()
    site.refusals[slow] = [trickle]
    with monkeypatch.context() as patch:
        hurry(patch, trickle)
        entry = run()
    assert (entry.state, entry.attempts) == ("unreachable", 0) and "too slow" in entry.detail
    assert trickle.hung_up.wait(30)
    assert not our_threads()
    assert run().state == "done"


def test_a_stream_that_keeps_up_the_pace_and_never_ends_is_broken_off(site, video, download, monkeypatch):
    monkeypatch.setattr(visit, "PATIENCE_SECONDS", 1e9)
    site.add(A, video)
    trickle = Trickle()
    site.refusals[STREAM] = [trickle]
    hurry(monkeypatch, trickle)
    [(entry, _)] = download(A, (1, 11))
    assert (entry.state, entry.detail) == ("unreachable", "too slow: the site had not finished after 220 s")


def test_a_trickle_in_the_headers_is_broken_off_and_cannot_keep_the_program_open(site, video, download, monkeypatch):
    site.add(A, video)
    trickle = Trickle()
    released = threading.Event()

    def endless_header(request):
        request.wfile.write(b"HTTP/1.0 200 OK\r\nX: ")
        trickle.began.set()
        while not released.wait(0.02):
            request.wfile.write(b"x")

    site.refusals[STREAM] = [endless_header]
    hurry(monkeypatch, trickle)
    try:
        assert download(A, SPAN)[0][0].state == "unreachable"
        assert {thread.daemon for thread in our_threads()} == {True}
    finally:
        released.set()
    for thread in our_threads():
        thread.join(30)


@pytest.mark.parametrize("name", [A, "track.vtt"])
def test_a_page_or_a_track_that_pours_in_without_end_is_refused(site, tmp_path, monkeypatch, name):
    monkeypatch.setattr(visit, "_MOST_BYTES_IN_MEMORY", 100_000)
    monkeypatch.setattr(tracks, "MAX_BYTES", 100_000)

    def pour(request):
        request.send_response(200)
        request.end_headers()
        while True:
            request.wfile.write(bytes(10_000))

    site.add(A, subtitles={"en": [{"ext": "vtt", "url": site.host("track.vtt", b"")}]})
    site.refusals[name] = [pour]
    [entry] = download_subtitles(A, tmp_path, per_hour=0).entries
    assert entry.state == "failed" and "over 100,000 bytes" in entry.detail


def test_the_deadline_spares_a_slow_encoder_and_a_steady_stream(site, video, download, monkeypatch):
    monkeypatch.setattr(visit, "PATIENCE_SECONDS", 1)
    monkeypatch.setattr(visit, "SLOWEST_BYTES_A_SECOND", 100)
    cut = cutter.cut

    def slow_cut(*arguments):
        time.sleep(1.5)
        return cut(*arguments)

    def slow_answer(request):
        time.sleep(0.1)
        send(request, site.files[STREAM])

    monkeypatch.setattr(cutter, "cut", slow_cut)
    site.add(A, video)
    site.pages[A]["formats"][0]["downloader_options"] = {"http_chunk_size": len(site.files[STREAM]) // 16}
    site.refusals[STREAM] = [slow_answer] * 99
    assert download(A, (9.6, 9.8))[0][0].state == "done"


def test_the_end_of_a_run_breaks_off_a_page_that_is_being_read(site):
    trickle = Trickle()
    site.refusals[A] = [trickle]
    with pytest.raises(Stopped):
        Site({}, None, None, None, [], stopping=trickle.began).describe(A)
    assert trickle.hung_up.wait(30)
