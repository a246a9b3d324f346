from math import inf

import numpy as np
import pytest

from adverb_mining.io.tables.rows import Rows
from adverb_mining.io.tables.values import numbers
from adverb_mining.io.user_file import File


@pytest.mark.parametrize("decimal_comma", [False, True])
def test_numbers_are_read_as_spreadsheets_write_them(tmp_path, decimal_comma):
    expected = {"+.5": 0.5, "\u22121.5": -1.5, "1E-2": 0.01, "-Inf": -inf, "nan": None, "high": None, "": None}
    expected["0,25"] = 0.25 if decimal_comma else None
    path = tmp_path / "scores.csv"
    path.write_text("score\n")
    rows = Rows(File(path), "row", np.arange(len(expected)), decimal_comma=decimal_comma)
    rows.add("score", list(expected))
    assert numbers(rows, "score").to_pylist() == list(expected.values())
