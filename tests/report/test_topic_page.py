"""The page of `cluster --html`, in a real browser."""

from pathlib import Path

import pytest
from selenium import webdriver
from selenium.webdriver.support.wait import WebDriverWait

from tests.helpers import as_csv, records, subjects, write

pytestmark = pytest.mark.slow

MARKUP = '</script><img src=x onerror="window.broken=1"><b>Zèbre</b> $title <!--'


def test_groups_search_map_and_overlap(chisim, browser, monkeypatch):
    monkeypatch.setattr("chisim_cli.report.topic_page.MAPPED", 100)
    texts = subjects(mixed=8)[0]
    texts[0] = f"{MARKUP} {texts[0]}"
    docs = write("<i>.csv", as_csv(((text, MARKUP[:50]) for text in texts), ("text", "<u>note")))
    groups = [
        row["groups"]
        for row in records(chisim("cluster", docs, "-k", 3, "--html", "p.html").stdout)
    ]
    browser.get(Path("p.html").resolve().as_uri())

    def find(selector):
        return browser.find_elements("css selector", selector)

    def shows(count):
        WebDriverWait(browser, 20).until(lambda _: find("#count")[0].text.split()[0] == str(count))

    def click_at(element, x=0, y=0):
        webdriver.ActionChains(browser).move_to_element_with_offset(element, x, y).pause(
            0.5
        ).click().perform()

    shows(128)
    assert find("h1")[0].text == "Topics of <i>.csv"
    assert len(find("#map .point")) == 100 and "random 100" in find("#notes")[0].text
    find(".group")[0].click()
    shows(sum("1" in own for own in groups))
    assert "typical" in find("article")[0].text
    cells = find("#overlap .nsewdrag")[0]
    click_at(cells, 0, -cells.size["height"] // 3)
    shows(groups.count("1;2"))
    assert groups.count("1;2") > 3
    click_at(find("#map .point")[0])
    shows(1)
    find("#all")[0].click()
    shows(128)
    find("#search")[0].send_keys("zebre")
    shows(1)
    assert find("article .text")[0].text == texts[0] and find("mark")[0].text == "Zèbre"
    assert not find("article img, article u, h1 i")
    assert browser.execute_script(
        "return [window.broken, performance.getEntriesByType('resource')]"
    ) == [None, []]
    assert browser.get_log("browser") == []
