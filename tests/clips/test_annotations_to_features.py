import numpy as np
import pandas as pd
from video_site import ffmpeg

from adverb_mining.video.store import open_store

CAPTIONS = """video_id,start,end,caption
-aaaaaaaaaa,0,3,A man walks slowly across the room.
-aaaaaaaaaa,4,6,A man walks quickly across the room.
bbbbbbbbbbb,0,2,A woman walks slowly to the door.
"""


def test_captions_go_to_annotations_to_clips_and_on_to_features(cli, site, tmp_path):
    """The picture stands still for four seconds and then pans, so the features show that each span was cut."""
    scene = "testsrc2=size=480x96:rate=25,trim=end_frame=1,loop=199:1,setpts=N/25/TB,crop=128:96:'max(0,t-4)*50':0"
    ffmpeg("-f", "lavfi", "-i", scene, "-f", "lavfi", "-i", "sine=duration=8", tmp_path / "video.mp4")
    site.add("-aaaaaaaaaa", tmp_path / "video.mp4")
    site.refusals["bbbbbbbbbbb"] = ["Private video"]
    (tmp_path / "captions.csv").write_text(CAPTIONS)
    dataset = tmp_path / "dataset"
    clips = tmp_path / "clips"
    features = tmp_path / "features"

    cli("build", tmp_path / "captions.csv", "--out", dataset, "--min-rows", 1)
    assert "2 of 3 clips" in cli("download", "clips", dataset, "--out", clips, "--per-hour", 0)
    cli("features", clips, "--out", features, "--streams", "motion", "--workers", 1)
    cli("build", tmp_path / "captions.csv", "--out", dataset, "--min-rows", 1, "--only-clips", features)

    store = open_store(features)
    rows = pd.read_parquet(dataset / "annotations" / "captions.parquet")
    vectors = {row.clustered_adverb: store.clip(row.clip_id) for row in rows.itertuples()}
    assert (len(rows), len(store), len(vectors["slowly"]), len(vectors["quickly"])) == (2, 2, 3, 2)
    assert np.abs(vectors["quickly"]).mean() > 5 * np.abs(vectors["slowly"]).mean()
