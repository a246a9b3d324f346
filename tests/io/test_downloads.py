import hashlib
import io
import re
import time
import zipfile
from dataclasses import replace

import pytest
from loopback import send, serve

import adverb_mining
from adverb_mining import DownloadError, resources
from adverb_mining.corpora.known import CORPORA
from adverb_mining.io import downloads as download
from adverb_mining.io.downloads import Mirror, Remote, fetch
from adverb_mining.mining.suggestions import wordnet

BODY = bytes(range(256)) * 1000


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    """Record the pauses between attempts in place of sitting through them."""
    taken = []
    monkeypatch.setattr(download, "time", type("Clock", (), {"sleep": staticmethod(taken.append)}))
    return taken


def remote(*urls, body=BODY, name="data.bin", zipped=False):
    return Remote(name, "sha256", hashlib.sha256(body).hexdigest(), tuple(Mirror(url, zipped) for url in urls))


def test_a_file_is_fetched_once_with_progress(tmp_path):
    requests = []
    seen = []

    def respond(request):
        requests.append(request.path)
        send(request, BODY)

    with serve(respond) as address:
        for _ in range(2):
            (path,) = fetch([remote(address)], tmp_path, lambda *state: seen.append(state))
    assert path.read_bytes() == BODY
    assert len(requests) == 1
    assert seen[-1] == ("Downloading data.bin", len(BODY), len(BODY))


@pytest.mark.parametrize("honours_ranges", [True, False])
def test_a_cut_connection_resumes(tmp_path, honours_ranges):
    ranges = []

    def respond(request):
        ranges.append(request.headers["Range"])
        if not honours_ranges:
            del request.headers["Range"]
        assert not (tmp_path / "data.bin").exists()
        send(request, BODY, cut_at=150_000 if len(ranges) == 1 else None)

    with serve(respond) as address:
        (path,) = fetch([remote(address)], tmp_path)
    assert path.read_bytes() == BODY
    assert ranges[0] is None
    assert int(ranges[1].removeprefix("bytes=").rstrip("-")) > 0


FAILURES = {
    "HTTP 404": (lambda request: send(request, b"", 404), 1),
    "HTTP 429": (lambda request: send(request, b"", 429), download.ATTEMPTS),
    "HTTP 503": (lambda request: send(request, b"", 503), download.ATTEMPTS),
    "a web page in place of the file": (lambda request: send(request, b"<!doctype html><p>Sign in"), 1),
    "wrong checksum": (lambda request: send(request, BODY[::-1]), 1),
}


@pytest.mark.parametrize("reason", FAILURES)
def test_a_failing_mirror_is_named_and_the_next_is_used(tmp_path, reason):
    fail, attempts = FAILURES[reason]
    paths = []

    def respond(request):
        paths.append(request.path)
        if request.path == "/bad":
            fail(request)
        else:
            send(request, BODY)

    with serve(respond) as address:
        with pytest.raises(DownloadError, match=reason):
            fetch([remote(f"{address}/bad")], tmp_path)
        assert not (tmp_path / "data.bin").exists()
        assert len(paths) == attempts
        assert fetch([remote(f"{address}/bad", f"{address}/good")], tmp_path)[0].read_bytes() == BODY


@pytest.mark.parametrize("working", range(4))
def test_any_one_of_vatexs_mirrors_is_enough_and_the_others_cost_no_pause(tmp_path, pauses, working):
    paths = [mirror.url.removeprefix("https:/") for mirror in CORPORA["vatex"].remotes[0].mirrors]
    asked = []

    def respond(request):
        asked.append(request.path)
        send(request, BODY, 200 if request.path == paths[working] else 503)

    with serve(respond) as address:
        (path,) = fetch([remote(*[address + path for path in paths])], tmp_path)
    assert path.read_bytes() == BODY
    assert (asked, pauses) == (paths[: working + 1], [])


def test_when_all_mirrors_fail_they_share_the_pauses_and_each_reason_is_given_once(tmp_path, pauses):
    with serve(lambda request: send(request, b"", int(request.path[-3:]))) as address:
        mirrored = remote(f"{address}/a/503", f"{address}/b/404", f"{address}/c/503")
        with pytest.raises(DownloadError) as error:
            fetch([mirrored], tmp_path)
    assert re.findall(r"HTTP \d+", str(error.value)) == ["HTTP 503", "HTTP 404"]
    assert pauses == [0.5, 1, 2]


def test_wrong_bytes_from_one_mirror_do_not_spoil_the_next(tmp_path):
    def respond(request):
        if request.path == "/bad":
            send(request, BODY[::-1], cut_at=150_000)
        else:
            send(request, BODY)

    with serve(respond) as address:
        assert fetch([remote(f"{address}/bad", f"{address}/good")], tmp_path)[0].read_bytes() == BODY


def test_each_files_first_address_is_pinned_to_a_commit():
    remotes = [wordnet.REMOTE]
    for corpus in CORPORA.values():
        remotes += corpus.remotes
    for file in remotes:
        assert re.search("/[0-9a-f]{40}/", file.mirrors[0].url), file.name


def test_a_rate_limit_is_waited_out(tmp_path, pauses):
    def respond(request):
        if pauses:
            send(request, BODY)
        else:
            send(request, b"", 429, {"Retry-After": 7})

    with serve(respond) as address:
        fetch([remote(address)], tmp_path)
    assert pauses == [7]


def test_a_silent_server_times_out(tmp_path, monkeypatch):
    monkeypatch.setattr(download, "TIMEOUT", (5, 0.05))
    with serve(lambda request: time.sleep(0.5)) as address, pytest.raises(DownloadError, match="timed out"):
        fetch([remote(address)], tmp_path)


def test_a_mirror_may_be_a_zip(tmp_path):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("folder/data.bin", BODY)
    with serve(lambda request: send(request, packed.getvalue())) as address:
        assert fetch([remote(address, zipped=True)], tmp_path)[0].read_bytes() == BODY


def test_a_git_blob_checksum(tmp_path):
    (tmp_path / "hello").write_bytes(b"hello\n")
    assert Remote("hello", "git-sha1", "ce013625030ba8dba906f756967f9e9ca394464a", ()).matches(tmp_path / "hello")


def test_a_corpus_name_downloads_and_offline_says_what_to_put_where(tmp_path, cache, monkeypatch, cli):
    body = (resources.SAMPLE / "msr-vtt/videodatainfo.json").read_bytes()
    with serve(lambda request: send(request, body)) as address:
        served = replace(CORPORA["msr-vtt"], remotes=(remote(address, body=body, name="captions.json"),))
        monkeypatch.setitem(CORPORA, "msr-vtt", served)
        assert adverb_mining.mine("msr-vtt", tmp_path / "mentions.parquet").rows > 200
    assert "1 files" in cli("download", "captions", "msr-vtt")
    (cache / "msr-vtt/captions.json").unlink()
    message = cli("build", "msr-vtt", "--out", tmp_path / "out", code=1)
    assert "put captions.json" in message
    assert str(cache / "msr-vtt") in message
