"""From topics to a classes file, on the page of `cluster --html`."""

import time

import pytest
from selenium.webdriver import Keys

from chisim_cli.files.class_files import read_classes
from tests.browsing import in_both_browsers
from tests.helpers import nested_subjects, records

pytestmark = pytest.mark.slow
LOOKING = 0.3  # seconds to wait; the page ignores a quicker key press as accidental


@pytest.fixture
def found(topics, page):
    rows = topics([(x,) for x in nested_subjects()[0]], ["text"], "-k", 4)
    page.all("#edit")[0].click()
    return rows


def names(page):
    return [own.get_property("value") for own in page.all(".name")]


def rename(page, position, name):
    page.all(".name")[position].send_keys(Keys.CONTROL, "a", Keys.NULL, Keys.DELETE)
    page.all(".name")[position].send_keys(name)


def correct(page, name):
    """Drop the fourth topic, merge the second into the first, and name that."""
    before = names(page)
    page.double_click(page.all(".drop")[2])
    assert names(page) == [*before[:2], before[3]]
    page.all("#undo")[0].click()
    time.sleep(LOOKING)
    page.all(".drop")[3].click()
    page.all(".class select")[1].send_keys(Keys.DOWN)
    assert names(page) == before[:3]
    time.sleep(LOOKING)
    page.press(Keys.TAB, Keys.ENTER)
    rename(page, 0, name)
    return before


@in_both_browsers
def test_edits_outlast_a_reload_are_shown_and_are_undone_one_by_one(found, page):
    before = correct(page, "Mine")
    page.browser.refresh()
    assert page.texts("#groups > li > button span") == [
        "1+2. Mine",
        f"3. {before[2]}",
        "In no topic",
    ]
    assert "1+2. Mine" in page.texts("#map text") and len(page.all("#map text")) == 2
    page.all(".group")[0].click()
    size = sum(row["groups"] in ("1", "2", "1;2") for row in found)
    assert page.text("#count") == f"{size} documents in 1+2. Mine"

    page.all("#edit")[0].click()
    page.require_accessible()
    for expected in ([before[0], before[2]], before[:3], before):
        page.all("#undo")[0].click()
        assert names(page) == expected
    assert not page.all("#undo")[0].is_enabled()


@pytest.mark.parametrize(("name", "file"), [("Mine", "classes.txt"), ('A: "b"', "classes.csv")])
def test_the_file_is_taken_by_cluster_train_and_the_page(chisim, found, page, name, file):
    before = correct(page, name)
    page.all("#save")[0].click()
    saved = page.downloaded(file)
    assert list(read_classes(saved)) == [name, before[2]]
    again = records(chisim("cluster", "<i>.csv", "--classes", file).stdout)
    labelled = records(chisim("classify", "<i>.csv", "<i>.csv", "--classes", file).stdout)
    for old, new, row in zip(found, again, labelled, strict=True):
        assert (name in new["names"]) == (old["groups"] in ("1", "2"))
        assert row["label"] == name or old["groups"] not in ("1", "2")

    page.run("localStorage.clear()")
    page.browser.refresh()
    page.all("#edit")[0].click()
    assert names(page) == before
    page.all("[type=file]")[0].send_keys(str(saved))
    page.wait(lambda: page.text(".group span") == f"1+2. {name}")
    assert names(page) == [name, before[2]]


def test_only_what_train_reads_back_the_same_is_saved(found, page):
    rename(page, 1, "STRASSE")
    for name in ["", "# one", "```", ";", "- one", "=1", "straße", "name, description"]:
        rename(page, 0, name or " ")
        page.all("#save")[0].click()
        assert page.text("dialog .problem").startswith("Not saved"), name
    for name in ["#1", "C# ; x", " two  spaces "]:
        rename(page, 0, name)
        page.all("#save")[0].click()
        assert next(iter(read_classes(page.downloaded("classes.txt")))) == " ".join(name.split())
