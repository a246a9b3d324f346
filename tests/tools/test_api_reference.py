import pytest

import adverb_mining
from tools import api_reference
from tools.docstrings import Docstring


def stir(pot: "str", *, times: int = 3, way: str | None = "slowly", report=print) -> list[str]:
    """Stir <pot>, as `<pot>.csv` says.

    Args:
        pot: What to stir. This goes on
            over: two lines.
        times: How often.

    Returns:
        The strokes.

    Raises:
        InputError: The pot is empty.

    A closing remark.
    """


EXPECTED = """\
### `stir`

```py
stir(pot: str, *, times: int = 3, way: str | None = "slowly", report = print) -> list[str]
```

Stir \\<pot>, as `<pot>.csv` says.

A closing remark.

**Arguments**

- `pot`: What to stir. This goes on over: two lines.
- `times`: How often.

**Returns:** The strokes.

**Raises**

- `InputError`: The pot is empty.
"""


@pytest.fixture
def only_stir(monkeypatch):
    monkeypatch.setattr(adverb_mining, "__all__", ["stir"])
    monkeypatch.setattr(adverb_mining, "stir", stir, raising=False)
    monkeypatch.setattr(api_reference, "_homes", lambda: {"stir": "kitchen.pots"})


def test_a_wrapped_line_is_no_argument():
    assert list(Docstring.of(stir).entries("Args")) == ["pot", "times"]


def test_a_function_becomes_markdown(only_stir, monkeypatch):
    monkeypatch.setattr(api_reference, "SECTIONS", {"Cooking": ["kitchen"]})
    page = api_reference.render()
    assert "| Cooking | [`stir`](#stir) |" in page
    assert page.endswith(f"## Cooking\n\n{EXPECTED}")


def test_a_name_with_no_section_is_an_error_that_names_the_fix(only_stir):
    with pytest.raises(LookupError, match=r"stir has no section\. Add kitchen\.pots to SECTIONS"):
        api_reference.render()


def test_a_constant_gets_the_string_under_its_assignment():
    assert "### `MOTION_COLUMNS`\n\nThe name of each value" in api_reference.render()
