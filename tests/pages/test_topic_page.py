"""Reading and searching on the page of `cluster --html`, in a real browser."""

from itertools import combinations

import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist
from selenium.webdriver import ActionChains, Keys

from chisim_cli.topics.estimator import TextClusterer
from tests.boilerplate import FOOTERS, messages, with_footers
from tests.browsing import in_both_browsers
from tests.helpers import nested_subjects, subjects
from tests.pages.screen import boxes, keeps_numbers_in_place, touch

pytestmark = pytest.mark.slow

BRIGHT = ".point[opacity='0.8']"
MARKUP = '</script><img src=x onerror="window.broken=1"><b>Zèbre</b> $title <!--'


def says(page, start):
    page.wait(lambda: page.text("#count").startswith(start))


def search(page, query):
    """What is marked in the texts that are found."""
    page.run(
        "arguments[0].value = arguments[1]; arguments[0].oninput()", *page.all("#search"), query
    )
    page.wait(lambda: f"“{query}”" in page.text("#count") or page.text("#count").endswith(query))
    return sorted(page.texts(".text mark"))


def middles(page, selector):
    return np.reshape(boxes(page, selector), (-1, 2, 2)).mean(axis=1)


def test_topics_map_and_overlap_and_users_text_stays_text(topics, page, monkeypatch):
    monkeypatch.setattr("chisim_cli.pages.topics.MAPPED", 100)
    texts = [*subjects(mixed=8)[0], "qqq"]
    texts[0] = f"<x-y onclick=1>Zèbre</x-y> $title <!-- {texts[0]}"
    rows = [(text, MARKUP, "x" * 300) for text in texts]
    found = topics(rows, ["text", "<u>note", "long"], "-k", 3, "--by", "<u>note")
    groups = [row["groups"] for row in found]
    says(page, "129 documents")
    assert page.text("h1") == "Topics of <i>.csv"
    assert "In none: 1." in page.text("#summary")
    notes = page.text("#notes")
    assert "columns are cut at 200" in notes and "random 100" in notes
    assert len(page.all("#map .point")) == 100 and len(page.all("#shares rect")) == 3
    page.all(".group")[0].click()
    says(page, f"{sum('1' in own for own in groups)} documents in 1. ")
    assert "typical" in page.text("article")
    page.all("#overlap button")[0].click()
    says(page, f"{groups.count('1;2')} documents in 1. ")
    page.all("[data-path=none]")[0].click()
    says(page, "1 document in no topic")
    page.all("#all")[0].click()
    assert search(page, "zebre") == ["Zèbre"]
    assert page.text("article .text") == texts[0]
    assert "128 more by other columns" in page.text("#count")
    assert not page.all("main img, main u, x-y, h1 i")
    assert page.run("return [window.broken, performance.getEntriesByType('resource')]") == [
        None,
        [],
    ]
    page.require_accessible()


def test_search_matches_words_and_phrases_in_any_script(topics, page):
    special = [
        "She said it would rain. AI, maybe :)",
        "Voici l’élève de la STRASSE",
        "冷たいビールを飲む ﾋﾞｰﾙ",
        "高いビルの上",
        "하늘이 맑고 " * 90 + "도서관에서 공부한다",
        "red wine, and wine red",
        "Er würde gehen, es wurde spät",
        "2020 年 9 月 と ９月 と 19月, coffee 1,000",
    ]
    rows = [(text, "") for text in [*subjects()[0], *special]]
    topics([*rows, ("comet", "AI desk")], ["text", "desk"], "-k", 3)
    expected = {
        "ai": ["AI"],
        "l'eleve": ["l’élève"],
        "straße": ["STRASSE"],
        "ビール": ["ビール", "ﾋﾞｰﾙ"],
        "ビル": ["ビル"],
        "도서관": ["도서관"],
        '"red wine"': ["red wine"],
        "mayb*": ["mayb"],
        "win": [],
        "[(": [],
        ":)": [":)"],
        "WÜRDE": ["würde"],
        "wurde": ["wurde", "würde"],
        "9月": ["9 月", "９月"],
        "２０２０": ["2020"],
        "(coffee, 1,000).": ["1,000", "coffee"],
    }
    assert {query: search(page, query) for query in expected} == expected
    search(page, "AI")
    says(page, "1 document with “AI” (and 1 more by other columns)")
    assert page.text("#documents h2 + article .about mark") == "AI"


def test_a_text_is_as_it_was_written_and_the_map_opens_only_hits(topics, page):
    quoting = "comet: put <div hidden>zebra</div> before <b>this</b>"
    web_page = "<html><style>p {zebra: 1}</style><p>A <b>comet</b>, a giraffe</p></html>"
    topics([(x,) for x in [*subjects()[0], quoting, web_page]], ["text"], "-k", 3)
    search(page, "giraffe")
    assert page.texts(".text") == ["A comet, a giraffe"]
    search(page, "zebra")
    assert page.texts(".text") == [quoting]
    ActionChains(page.browser, duration=0).click(*page.all(BRIGHT)).perform()
    says(page, "1 document from the map")
    assert page.texts(".text") == [quoting]


def test_on_a_phone_the_map_hides_no_hit_and_opens_only_what_is_near(topics, page):
    page.as_phone(390, 844)
    topics(zip(subjects()[0]), ["text"], "-k", 3)
    search(page, "the")
    page.button("Map").click()
    covering = """
        for (const label of document.querySelectorAll("#map rect")) {
            label.style.pointerEvents = "all";
        }
        return arguments[0].map(([x, y]) => document.elementFromPoint(x, y).tagName);
    """
    assert set(page.run(covering, middles(page, BRIGHT).tolist())) == {"circle"}

    page.button("Topics").click()
    page.all(".group")[0].click()
    chosen = page.text("#count")
    page.button("Map").click()
    bright, points = middles(page, BRIGHT), middles(page, ".point")
    page.run("addEventListener('click', () => (window.isTapped = true))")
    touch(page, *points[cdist(points, bright).min(axis=1).argmax()])
    page.wait(lambda: page.run("return window.isTapped"))
    assert page.text("#count") == chosen
    page.press(Keys.ARROW_DOWN)
    assert page.text("#pointed").startswith("1. ")
    x, y = bright[0]
    touch(page, x + (10 if x < 200 else -10), y)
    says(page, "1 document from the map")


@in_both_browsers
def test_text_from_the_right_moves_no_number(topics, page):
    words = {"sky": "كوكب مدار مذنب مجرة", "bread": "عجين دقيق خميرة فرن", "": "the"}
    rows = [(text, "أحمد", "12") for text in subjects(10, words=words)[0]]
    topics(rows, ["text", "كاتب", "صفحة"], "-k", 2)
    for line in (".tag", "article .about"):
        assert keeps_numbers_in_place(page, line), line


def test_many_topics_and_overlaps_on_each_screen(topics, page, monkeypatch):
    monkeypatch.setattr("chisim_cli.pages.topics.MAPPED", 240)  # its note lengthens the heading
    words = {x: " ".join(f"{x}{y}word" for y in "klmnop") for x in "abcdefghij"}
    texts = subjects(20, words=words)[0]
    texts += [f"{words[a]} {words[b]}" for a, b in combinations(words, 2)]
    rows = [(text, f"2024-0{i % 9 + 1}-20") for i, text in enumerate(texts)]
    found = topics(rows, ["text", "day"], "-k", 10, "--by", "day")
    pairs = {x for row in found for x in combinations(sorted(row["groups"].split(";")), 2)}
    page.all("#overlap .more")[0].click()
    assert len(page.all("#overlap td button")) == len(pairs) > 30
    page.button("Overlap").click()
    assert page.tab_to("#overlap button") == 1
    page.press(Keys.ARROW_UP, Keys.ARROW_UP)
    assert page.focused == page.all("#overlap td button")[28]
    assert len(page.all("#overlap td button:not([tabindex='-1'])")) == 1

    paint = """
        const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
        return [...document.querySelectorAll("#map rect")].map((label) => {
            canvas.fillStyle = label.getAttribute("stroke");
            canvas.fillRect(0, 0, 1, 1);
            return [...canvas.getImageData(0, 0, 1, 1).data];
        });
    """
    assert pdist(page.run(paint)).min() > 75  # in red, green and blue from 0 to 255

    for width, height in [(1280, 800), (667, 331), (390, 844)]:
        page.as_phone(width, height)
        page.browser.refresh()
        page.button("Map").click()
        [(left, top, right, bottom)], labels = boxes(page, "#map"), boxes(page, "#map text")
        [links], [heading, *_] = boxes(page, "#jumps"), boxes(page, "#charts h2")
        assert links[3] <= heading[1] and bottom <= height
        assert len(labels) == 10 and "…" not in "".join(page.texts("#map text"))
        assert all(left < x[0] < x[2] < right and top < x[1] < x[3] < bottom for x in labels)
        for a, b in combinations(labels, 2):
            assert a[2] < b[0] or b[2] < a[0] or a[3] < b[1] or b[3] < a[1]
        words = labels + boxes(page, "#shares text:not(:empty)")
        assert len(words) > 50 and len({round(x[3] - x[1]) for x in words}) == 1

    def listed():
        return [x.get_attribute("data-path") for x in page.all(".group") if x.is_displayed()]

    page.button("Topics").click()
    assert listed() == list("12345")
    page.button("Show all 10 topics").click()
    page.all("[data-path='10']")[0].click()
    assert listed() == ["10"] and page.sees(page.all("article b")[0])


def test_a_subtopic_has_its_name_and_its_own_order_but_no_strength(topics, page):
    texts = nested_subjects()[0]
    found = topics(zip(texts), ["text"], "-k", 2)
    vectors = TextClusterer(n_clusters=2).fit(texts).embedding_

    def listed():
        return [int(name) - 1 for name in page.texts("article > b")]

    page.all("[data-path='1']")[0].click()
    strengths = [float(found[row]["strengths"]) for row in listed()]
    assert list(map(float, page.texts(".tag b"))) == pytest.approx(strengths, abs=0.006)
    assert strengths[3:] == sorted(strengths[3:], reverse=True)
    assert "strength" in page.text("#order")

    page.all("[data-path='1.2']")[0].click()
    members = [row for row, own in enumerate(found) if own["subgroups"].startswith("1.2")]
    nearness = (vectors @ vectors[members].mean(axis=0))[listed()]
    assert len(nearness) > 20 and (np.diff(nearness) < 1e-6).all()
    group, part = page.texts("article:first-child .tag")
    assert group.startswith(f"1. {found[members[0]]['names']} ")
    assert part == page.text("[data-path='1.2'] span")


@in_both_browsers
def test_more_and_back_keep_the_place(topics, page):
    found = topics([(f"{x} " * 4,) for x in nested_subjects()[0]], ["text"], "-k", 2)
    assert not page.all("[data-path='1.2']")[0].is_displayed()
    page.all(".group")[0].click()
    page.all("[data-path='1.2']")[0].click()
    says(page, f"{sum(row['subgroups'].startswith('1.2') for row in found)} documents in 1.2. ")
    page.all("[data-path='1']")[0].click()
    search(page, "today")
    page.all(".open")[0].click()
    page.all("#more button")[0].click()
    page.run("arguments[0].scrollIntoView()", page.all("article")[29])

    def place():
        top = page.run("return Math.round(document.getElementById('reader').scrollTop)")
        return page.text("#count"), page.texts(".text"), len(page.all(".open")), top

    before = place()
    assert len(before[1]) == before[2] + 1 > 30 and before[3] > 1000
    page.all("[data-path='2']")[0].click()
    page.browser.back()
    page.wait(lambda: place() == before)
    page.browser.refresh()
    page.wait(lambda: place() == before)
    assert page.all("#search")[0].get_property("value") == "today"


def test_by_keyboard_on_a_phone(topics, page):
    page.as_phone()
    rows = [(text, f"2024-0{i % 3 + 1}-20") for i, text in enumerate(subjects(mixed=8)[0])]
    topics(rows, ["text", "day"], "-k", 3, "--by", "day")
    assert len(page.all("#shares circle")) == 9
    page.tab_to(".group")
    page.press(Keys.ENTER)
    assert page.sees(page.all("#search")[0]) and page.sees(page.all("article b")[0])
    page.require_accessible()

    page.tab_to("[data-to=map-title]")
    page.press(Keys.ENTER, Keys.TAB)
    first = page.text("#pointed")
    page.press(Keys.ARROW_RIGHT)
    moved = page.text("#pointed")
    page.press(Keys.ENTER)
    says(page, "1 document")
    assert first != moved and page.text("article .text")[:40] in moved
    assert page.sees(page.all("article b")[0])
    page.tab_to("#overlap button")
    page.press(Keys.ENTER)
    page.wait(lambda: " and 2. " in page.text("#count"))

    page.run("arguments[0].scrollIntoView()", page.all("#map")[0])
    before = page.run("return scrollY")
    swipe = {"x": 180, "y": 200, "yDistance": 150}
    page.browser.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": True})
    page.browser.execute_cdp_cmd("Input.synthesizeScrollGesture", swipe)
    assert page.run("return scrollY") < before - 100


def test_a_passage_is_dimmed_and_can_still_be_searched(topics, page):
    texts = [f"😀 {text}" for text in with_footers(messages(10)[0], FOOTERS[:1])]
    topics(zip(texts), ["text"], "-k", 3)
    says(page, "30 documents")
    assert set(page.texts("article .text")) <= set(texts)
    assert set(page.texts(".text .dimmed")) == {FOOTERS[0]}
    assert set(search(page, "larkspur")) == set(page.texts(".dimmed mark")) == {"Larkspur"}
    page.require_accessible()
