"""The manual's examples run as written. Blocks marked `console` need the network or a person, and do not run."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from manual import PAGES, examples
from needs import ROOT, need

import adverb_mining
from tools import api_reference


def page_name(page):
    return page.name


def local_links(page):
    """The file and the anchor of each link within the repository. Either may be empty."""
    return re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8"))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=page_name)
def test_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setattr("datasets.config.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("datasets.config.HF_DATASETS_CACHE", tmp_path / "datasets")
    names = {}
    for language, code in examples(page):
        if "ffmpeg" in code or "download clips" in code:
            need(shutil.which("ffmpeg"), "needs ffmpeg")
        if language == "python":
            exec(code, names)
        else:
            run = subprocess.run(["bash", "-e", "-c", code], capture_output=True, text=True)
            assert run.returncode == 0, run.stderr


@pytest.mark.parametrize("page", PAGES, ids=page_name)
def test_links_lead_somewhere(page):
    for target, anchor in local_links(page):
        path = page.parent / target if target else page
        assert path.exists()
        if anchor:
            assert anchor in anchors(path)


def test_the_readme_links_to_every_page():
    linked = {ROOT / target for target, _ in local_links(ROOT / "README.md")}
    assert set(ROOT.glob("docs/*.md")) <= linked


def test_the_api_reference_is_current():
    assert api_reference.PAGE.read_text(encoding="utf-8") == api_reference.render(), "Run: make docs"


def test_each_exported_name_has_an_anchor_of_its_own():
    page_anchors = anchors(api_reference.PAGE)
    for name in adverb_mining.__all__:
        assert page_anchors.count(name.lower()) == 1, name
