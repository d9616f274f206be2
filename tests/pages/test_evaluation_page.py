"""The page of `train --html` and `evaluate --html`, in a real browser."""

from pathlib import Path

import pytest

from tests.helpers import as_csv, subjects, write

pytestmark = pytest.mark.slow

MARKUP = '</script><img src=x onerror="window.broken=1">'


def test_a_cell_opens_its_documents(chisim, browser):
    texts, labels = subjects()
    rows = [
        (text, own[0].replace("sky", "<i>sky")) for text, own in zip(texts, labels, strict=True)
    ]
    rows[50] = (f"{MARKUP} {texts[50]}", "<i>sky")
    chisim("train", write("t.csv", as_csv(rows)), "--out", "m", "--html", "p.html", "--with-texts")
    browser.get(Path("p.html").resolve().as_uri())

    def find(selector):
        return browser.find_elements("css selector", selector)

    assert [cell.text for cell in find(".matrix button")] == ["40", "1", "40", "39"]
    find(".matrix button")[1].send_keys("\n")
    assert find("#heading")[0].text == "<i>sky, taken for bread: 1 document"
    assert [text.text for text in find("article .text")] == [rows[50][0]]
    assert browser.execute_script("return document.querySelector('main img').naturalWidth") > 100
    assert not find("i") and browser.execute_script("return window.broken") is None
    assert browser.get_log("browser") == []
