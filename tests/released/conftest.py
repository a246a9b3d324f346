import json
import shutil
from pathlib import Path

import pytest

V1 = Path(__file__).parent / "v1"


@pytest.fixture
def v1(tmp_path, monkeypatch):
    """Work in a copy of everything that the first release wrote."""
    folder = shutil.copytree(V1, tmp_path / "v1")
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def expected():
    """The figures that the first release read from those files."""
    return json.loads((V1 / "expected.json").read_text(encoding="utf-8"))
