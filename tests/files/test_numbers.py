import pytest

from chisim_cli.base.errors import ChisimError
from chisim_cli.files.numbers import numbers_of


@pytest.mark.parametrize(
    "written",
    [
        ["-2", "0.5", "1234.5"],
        ["-2", "0,5", "1234,5"],
        ["−2", ".5", "1,234.5"],
        ["'-2", "0,5", "1.234,50"],
        ["-2 €", "0,50 €", "1 234,50 €"],
        ["-$2", "5e-1%", "$1'234.5"],
    ],
)
def test_numbers_as_people_write_them(written):
    assert list(numbers_of(written).values()) == [-2, 0.5, 1234.5]


def test_one_value_shows_what_the_marks_of_the_others_mean():
    assert numbers_of(["1,234", "1,234,567"])["1,234"] == 1234
    assert numbers_of(["1,234", "0,25"])["1,234"] == 1.234
    assert numbers_of(["1.234", "7.125"])["1.234"] == 1.234


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        (["12", "1,234"], "'1,234' could be 1234 or 1.234"),
        (["12", "1.234"], "'1.234' could be 1.234 or 1234"),
        (["0.5", "0,5"], "different decimal marks"),
        (["12", "1.2K"], "'1.2K' is not"),
        (["12", "1e999"], "'1e999' is not"),
    ],
)
def test_a_doubtful_number_is_refused(written, cause):
    with pytest.raises(ChisimError, match=cause):
        numbers_of(written)
