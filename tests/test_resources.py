import pytest
from pydantic import BaseModel, Field, model_validator

from adverb_mining import InputError
from adverb_mining.resources import read_settings


class Window(BaseModel):
    low: float = Field(gt=0, description="a number above 0")
    high: float = Field(10, description="a number")

    @model_validator(mode="after")
    def _check_order(self):
        if self.high < self.low:
            raise ValueError("set high above low")
        return self


def test_settings_are_read_with_their_defaults(tmp_path):
    (tmp_path / "window.toml").write_text("low = 1")
    assert read_settings(tmp_path / "window.toml", Window) == Window(low=1, high=10)


@pytest.mark.parametrize(
    ("text", "fix"),
    [
        ("", "set low to a number above 0."),
        ("low = 0", "set low to a number above 0."),
        ('low = "1"', "set low to a number above 0."),
        ("low = true", "set low to a number above 0."),
        ("low = 11", "set high above low."),
        ("lo = 1", "lo is not a setting. Choose from low, high."),
    ],
)
def test_a_faulty_setting_names_the_file_and_the_fix(tmp_path, text, fix):
    path = tmp_path / "window.toml"
    path.write_text(text)
    with pytest.raises(InputError) as raised:
        read_settings(path, Window)
    assert str(raised.value) == f"{path}: {fix}"
