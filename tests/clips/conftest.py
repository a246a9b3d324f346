import pytest
from video_site import numbered_video, video_site


@pytest.fixture(scope="session")
def video(tmp_path_factory):
    """Ten seconds, with keyframes at 0, 4 and 8."""
    return numbered_video(tmp_path_factory.mktemp("videos") / "video.mp4", "-movflags", "+faststart")


@pytest.fixture
def site(monkeypatch):
    with video_site(monkeypatch) as running:
        yield running
