"""The page of `cluster --html`, in a real browser."""

from pathlib import Path

import pytest
from selenium import webdriver
from selenium.webdriver import Keys
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

from chisim_cli.files.class_files import read_classes
from tests.helpers import as_csv, nested_subjects, records, subjects, write

pytestmark = pytest.mark.slow

MARKUP = '</script><img src=x onerror="window.broken=1"><b>Zèbre</b> $title <!--'


class Page:
    def __init__(self, chisim, browser, rows, header, *options):
        self.browser = browser
        docs = write("<i>.csv", as_csv(rows, header))
        self.rows = records(chisim("cluster", docs, "--html", "p.html", *options).stdout)
        browser.get(Path("p.html").resolve().as_uri())

    def find(self, selector):
        return self.browser.find_elements("css selector", selector)

    def wait(self, condition):
        WebDriverWait(self.browser, 20, 0.05).until(lambda _: condition())

    def says(self, start):
        self.wait(lambda: self.find("#count")[0].text.startswith(start))

    def search(self, query):
        """What is marked in the texts that are found."""
        box = self.find("#search")[0]
        self.browser.execute_script(
            "arguments[0].value = arguments[1]; arguments[0].oninput()", box, query
        )
        self.wait(lambda: query in self.find("#count")[0].text)
        return [mark.text for mark in self.find(".text mark")]

    def press(self, *keys):
        webdriver.ActionChains(self.browser).send_keys(*keys).perform()


def test_topics_map_and_overlap_and_users_text_stays_text(chisim, browser, monkeypatch):
    monkeypatch.setattr("chisim_cli.pages.topics.MAPPED", 100)
    texts = [*subjects(mixed=8)[0], "qqq"]
    texts[0] = f"<x-y onclick=1>Zèbre</x-y> $title <!-- {texts[0]}"
    rows = [(text, MARKUP, "x" * 300) for text in texts]
    page = Page(chisim, browser, rows, ["text", "<u>note", "long"], "-k", 3, "--by", "<u>note")
    groups = [row["groups"] for row in page.rows]
    page.says("129 documents")
    assert page.find("h1")[0].text == "Topics of <i>.csv"
    notes = page.find("#notes")[0].text
    assert "1 in none" in notes and "columns are cut at 200" in notes and "random 100" in notes
    assert len(page.find("#map .point")) == 100 and len(page.find("#shares rect")) == 3
    page.find(".group")[0].click()
    page.says(f"{sum('1' in own for own in groups)} documents in 1. ")
    assert "typical" in page.find("article")[0].text
    page.find("#overlap button")[0].click()
    page.says(f"{groups.count('1;2')} documents in 1. ")
    page.find("[data-path=none]")[0].click()
    page.says("1 document in no topic")
    page.find("#map")[0].click()
    page.says("1 document from the map")
    page.find("#all")[0].click()
    assert page.search("zebre") == ["Zèbre"]
    assert page.find("article .text")[0].text == texts[0]
    assert "128 more by their other columns" in page.find("#count")[0].text
    assert not page.find("main img, main u, x-y, h1 i")
    outside = "return [window.broken, performance.getEntriesByType('resource')]"
    assert browser.execute_script(outside) == [None, []]
    assert browser.get_log("browser") == []


def test_search_matches_words_and_phrases_in_any_script(chisim, browser):
    special = [
        "She said it would rain. AI, maybe",
        "Voici l’élève de la STRASSE",
        "冷たいビールを飲む",
        "高いビルの上",
        "하늘이 맑고 " * 90 + "도서관에서 공부한다",
        "red wine, and wine red",
    ]
    rows = [(text, "") for text in [*subjects()[0], *special]]
    page = Page(chisim, browser, [*rows, ("comet", "AI desk")], ["text", "desk"], "-k", 3)
    expected = {
        "ai": ["AI"],
        "l'eleve": ["l’élève"],
        "straße": ["STRASSE"],
        "ビール": ["ビール"],
        "ビル": ["ビル"],
        "도서관": ["도서관"],
        '"red wine"': ["red wine"],
        "mayb*": ["mayb"],
        "win": [],
        "[(": [],
    }
    assert {query: page.search(query) for query in expected} == expected
    page.search("AI")
    page.says("1 document with “AI” (and 1 more by their other columns)")
    assert page.find("#documents h2 + article .about mark")[0].text == "AI"


def test_back_restores_the_search_and_the_topic(chisim, browser):
    page = Page(chisim, browser, [(x,) for x in nested_subjects()[0]], ["text"], "-k", 2)
    assert not page.find("[data-path='1.2']")[0].is_displayed()
    page.find(".group")[0].click()
    page.find("[data-path='1.2']")[0].click()
    page.says(f"{sum(row['subgroups'] == '1.2' for row in page.rows)} documents in 1.2. ")
    page.search("today")
    before = page.find("#count")[0].text
    page.find("#all")[0].click()
    browser.back()
    page.says(before)
    assert page.find("#search")[0].get_property("value") == "today"
    browser.refresh()
    page.says(before)


def test_by_keyboard_on_a_phone(chisim, browser):
    size = {"width": 375, "height": 667, "deviceScaleFactor": 1, "mobile": True}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
    rows = [(text, f"2024-0{i % 3 + 1}-20") for i, text in enumerate(subjects(mixed=8)[0])]
    page = Page(chisim, browser, rows, ["text", "day"], "-k", 3, "--by", "day")
    assert len(page.find("#shares circle")) == 9

    def tab_to(selector):
        for _ in range(150):
            page.press(Keys.TAB)
            if browser.switch_to.active_element in page.find(selector):
                return
        pytest.fail(f"{selector} cannot be reached")

    tab_to("#map")
    first = page.find("#pointed")[0].text
    page.press(Keys.ARROW_RIGHT)
    moved = page.find("#pointed")[0].text
    page.press(Keys.ENTER)
    page.says("1 document")
    assert first != moved and page.find("article .text")[0].text[:40] in moved
    place = "return arguments[0].getBoundingClientRect().top"
    assert 0 <= browser.execute_script(place, page.find("article")[0]) < 600
    tab_to("#overlap button")
    page.press(Keys.ENTER)
    page.wait(lambda: " and 2. " in page.find("#count")[0].text)
    assert browser.execute_script("return document.documentElement.scrollWidth") <= 375

    browser.execute_script("arguments[0].scrollIntoView()", page.find("#map")[0])
    before = browser.execute_script("return scrollY")
    swipe = {"x": 180, "y": 200, "yDistance": -150}
    browser.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": True})
    browser.execute_cdp_cmd("Input.synthesizeScrollGesture", swipe)
    assert browser.execute_script("return scrollY") > before + 100


@pytest.mark.parametrize(("name", "file"), [("Mine", "classes.txt"), ('A: "b"', "classes.csv")])
def test_corrections_become_a_classes_file_that_cluster_and_train_take(chisim, browser, name, file):
    place = {"behavior": "allow", "downloadPath": str(Path.cwd())}
    browser.execute_cdp_cmd("Browser.setDownloadBehavior", place)
    page = Page(chisim, browser, [(x,) for x in nested_subjects()[0]], ["text"], "-k", 4)
    page.find("#edit")[0].click()
    page.find(".drop")[0].click()
    page.find("#undo")[0].click()
    page.find(".drop")[3].click()
    assert len(page.find(".class")) == 3
    Select(page.find(".class select")[1]).options[1].click()
    page.find(".name")[0].send_keys(Keys.CONTROL, "a", Keys.NULL, Keys.DELETE)
    page.find("#save")[0].click()
    assert "needs a name" in page.find("#problem")[0].text
    page.find(".name")[0].send_keys(name)
    page.find("#save")[0].click()
    page.wait(Path(file).exists)
    assert len(read_classes(Path(file))) == 2

    again = records(chisim("cluster", "<i>.csv", "--classes", file).stdout)
    labelled = records(chisim("classify", "<i>.csv", "<i>.csv", "--classes", file).stdout)
    for before, after, row in zip(page.rows, again, labelled, strict=True):
        assert (name in after["names"]) == (before["groups"] in ("1", "2"))
        assert row["label"] == name or before["groups"] not in ("1", "2")
