"""Topics of short texts: no group is a catch-all, and placeholders are in none."""

import pytest

from chisim_cli import TextClusterer, load
from tests.helpers import as_csv, records, require_corpus, subjects, write

TEXTS, _ = subjects()


@pytest.mark.parametrize("placeholder", ["No comment", "[Kein Kommentar]", "n/a", "-", "不知道"])
def test_a_placeholder_is_in_no_group_but_a_common_answer_is(chisim, placeholder):
    texts = [*TEXTS, *[placeholder] * 5, *["telescope"] * 20]
    data = write("t.csv", as_csv([[text] for text in texts], ["text"]))
    found = chisim("cluster", data, "-k", 3, "--save", "m")
    for output in (found.stdout, chisim("predict", "m", data).stdout):
        assert {row["text"].lstrip("'") for row in records(output) if not row["groups"]} == {
            placeholder
        }


def test_texts_that_all_repeat_are_no_placeholders():
    assert TextClusterer(3).fit([*TEXTS, "quasar"] * 4).placeholders_ == []


@pytest.mark.parametrize(
    ("repeated", "copies", "is_placeholder"),
    [
        ("quasar pulsar", 3, True),
        ("quasar pulsar", 2, False),  # too few copies
        ("quasar pulsar " * 6, 3, False),  # too long
        ("quasar telescope", 3, False),  # other texts use one of its words
    ],
)
def test_a_placeholder_is_short_frequent_and_unlike_other_texts(repeated, copies, is_placeholder):
    model = TextClusterer(3, depth=1).fit([*TEXTS, *[repeated] * copies])
    assert model.placeholders_ == ([repeated] if is_placeholder else [])


def test_scraps_of_posts_fall_into_no_catch_all_group():
    require_corpus("20ng-bydate")
    scraps = [" ".join(text.split()[-40:-28]) for text in load("20ng").text[::4]]
    assert TextClusterer(20, depth=1).fit(scraps).memberships_.mean(axis=0).max() < 0.25
