"""From topics to a classes file, on the page of `cluster --html`."""

import time
from itertools import cycle

import pytest
from selenium.webdriver import Keys

from chisim_cli.analysis.intervals import share_with_interval
from chisim_cli.files.class_files import read_classes
from tests.browsing import in_both_browsers
from tests.helpers import nested_subjects, records, subjects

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


def click(page, selector, position=0):
    time.sleep(LOOKING)
    page.all(selector)[position].click()


def merge_second_into_first(page):
    page.all(".class select")[1].send_keys(Keys.DOWN)
    time.sleep(LOOKING)
    page.press(Keys.TAB, Keys.ENTER)


def correct(page, name):
    """Drop the fourth topic, merge the second into the first, and name that."""
    before = names(page)
    page.double_click(page.all(".drop")[2])
    assert names(page) == [*before[:2], before[3]]
    click(page, "#undo")
    click(page, ".drop", 3)
    assert names(page) == before[:3]
    merge_second_into_first(page)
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
        time.sleep(LOOKING)
        page.double_click(page.all("#undo")[0])
        assert names(page) == expected
    assert not page.all("#undo")[0].is_enabled()
    click(page, "#redo")
    assert names(page) == before[:3]
    rename(page, 0, "Another way")
    assert not page.all("#redo")[0].is_enabled()


def test_the_summary_the_charts_and_the_list_follow_each_edit(topics, page):
    rows = [("", "odd"), *zip(subjects(mixed=8)[0], cycle(["odd", "even", "even"]))]
    found = topics(rows, ["text", "turn"], "-k", 3, "--by", "turn")

    def shows(*classes):
        """The page is of these classes, each a set of groups, and the first is chosen."""
        own = [{*row["groups"].split(";")} for row in found]
        counts = [sum(bool(groups & x) for x in classes) for groups in own]
        summary = f"129 documents in {len(classes)} topics. In more than one: {counts.count(2)}."
        page.wait(lambda: page.text("#summary") == f"{summary} In none: {counts.count(0)}.")
        is_in = [bool(groups & classes[0]) for groups in own]
        chosen = f"{sum(is_in)} documents in {'+'.join(sorted(classes[0]))}. "
        page.wait(lambda: page.text("#count").startswith(chosen))
        odd = is_in[1::3]
        ends = [f"{x:.0%}" for x in share_with_interval(sum(odd), len(odd))]
        assert page.texts("#shares title")[1] == "odd: {} ({} to {}) of 43".format(*ends)

    page.all(".group")[0].click()
    shows({"1"}, {"2"}, {"3"})
    page.all("#edit")[0].click()
    merge_second_into_first(page)
    shows({"1", "2"}, {"3"})
    page.browser.back()
    page.wait(lambda: not page.all("dialog"))
    shows({"1", "2"}, {"3"})
    page.all("#edit")[0].click()
    click(page, "#undo")
    shows({"1"}, {"2"}, {"3"})
    click(page, ".drop", 1)
    shows({"1"}, {"3"})


def test_a_split_restores_the_order_and_back_leads_to_no_dropped_topic(topics, page):
    topics(zip(subjects()[0]), ["text"], "-k", 3)
    page.all("[data-path='2']")[0].click()
    page.all("[data-path='3']")[0].click()
    page.all("#edit")[0].click()
    page.all(".class select")[2].send_keys(Keys.DOWN)
    click(page, ".menu button", 2)
    assert page.texts(".class small") == ["1+3", "2"]
    click(page, ".split")
    assert page.texts(".class small") == ["1", "2", "3"]

    click(page, ".drop", 1)
    page.press(Keys.ESCAPE)
    page.wait(lambda: not page.run("return history.state.dialogs"))
    page.browser.back()
    page.wait(lambda: page.text("#count") == "120 documents")
    assert "topic" not in page.run("return location.hash")


def test_what_was_typed_outlasts_a_merge_and_a_split(topics, page):
    topics(zip(nested_subjects()[0]), ["text"], "-k", 2)
    parts = [x.partition(" ")[2] for x in page.texts("[data-path^='2.'] span")]
    page.all("#edit")[0].click()
    first = names(page)[0]
    rename(page, 1, "Mine")
    page.all(".description")[1].send_keys(", my words")
    merge_second_into_first(page)
    assert names(page) == ["Mine"]
    click(page, ".split")
    assert names(page) == [first, "Mine"]
    click(page, ".split", 1)
    assert names(page) == [first, *(f"Mine – {part}" for part in parts)]
    has_mine = [x.get_property("value").endswith(", my words") for x in page.all(".description")]
    assert has_mine == [False] + [True] * len(parts)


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
    first = names(page)[0]
    rename(page, 1, "STRASSE")
    for name in ["# one", "```", ";", "- one", "=1", "straße", "name, description"]:
        rename(page, 0, name)
        page.all("#save")[0].click()
        assert page.text("dialog .problem").startswith("Not saved"), name
    for name in ["#1", "C# ; x", " two  spaces "]:
        rename(page, 0, name)
        page.all("#save")[0].click()
        assert next(iter(read_classes(page.downloaded("classes.txt")))) == " ".join(name.split())
    rename(page, 0, " ")
    page.all("#save")[0].click()
    assert next(iter(read_classes(page.downloaded("classes.txt")))) == first
