import pytest
from video_site import numbered_video, video_site, write_clips

from adverb_mining import download_clips


@pytest.fixture(scope="session")
def video(tmp_path_factory):
    """Ten seconds, with keyframes at 0, 4 and 8."""
    return numbered_video(tmp_path_factory.mktemp("videos") / "video.mp4", "-movflags", "+faststart")


@pytest.fixture
def site(monkeypatch):
    with video_site(monkeypatch) as running:
        yield running


@pytest.fixture
def download(site, tmp_path):
    """Download spans of one video of the site, and return each one's entry and file."""

    def run(video, *spans, **options):
        clips = write_clips(tmp_path / "spans.csv", [(f"{start}-{end}", video, start, end) for start, end in spans])
        fetched = download_clips(clips, tmp_path / "out", **{"per_hour": 0, "pause": 0} | options)
        return [(entry, fetched.files.get(entry.id)) for entry in fetched.entries]

    return run
