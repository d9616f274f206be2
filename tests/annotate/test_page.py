"""The labelling page, in a browser."""

import threading
from pathlib import Path

import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait
from werkzeug.serving import make_server

from chisim_cli.annotate.server import build_app
from tests.annotate.conftest import TRUTH
from tests.helpers import ROOT, as_csv, write

pytestmark = pytest.mark.slow
CLASSES = str(ROOT / "data" / "example-classes.txt")


class Page:
    def __init__(self, browser, session):
        self.browser = browser
        self.session = session

    def all(self, selector):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def text(self, selector):
        return self.all(selector)[0].get_attribute("textContent")

    def wait(self, condition):
        WebDriverWait(self.browser, 20, poll_frequency=0.02).until(lambda _: condition())

    def press(self, *keys):
        ActionChains(self.browser).send_keys(*keys).perform()

    def move_on(self, *keys):
        """Press keys that lead to another document."""
        before = self.text("#name")
        self.press(*keys)
        self.wait(lambda: self.text("#name") != before)

    def labels(self):
        texts = self.session.collection.first_of
        return {texts[row].text: set(own) for row, own in self.session.progress.answers.items()}


@pytest.fixture
def show(browser, start):
    servers = []

    def open_page(width=1366, height=768, **options):
        session = start(**options)
        servers.append(make_server("127.0.0.1", 0, build_app(session, "secret"), threaded=True))
        threading.Thread(target=servers[-1].serve_forever, daemon=True).start()
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": width < 600}
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        browser.get(f"http://127.0.0.1:{servers[-1].port}/secret/")
        page = Page(browser, session)
        page.wait(lambda: page.text("#text"))
        return page

    yield open_page
    browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
    browser.get("about:blank")
    for server in servers:
        server.shutdown()


def test_from_no_classes_to_a_model_by_keyboard_alone(show):
    page = show()
    for number in range(1, 26):
        assert page.all("#check")[0].is_displayed() == (number % 5 == 0)
        assert not (number % 5 == 0 and page.all("mark"))
        name = TRUTH[page.text("#text")]
        is_known = name in page.session.progress.classes
        page.move_on(name[:4] if is_known else name, Keys.ENTER)
    assert page.labels() == {text: {TRUTH[text]} for text in page.labels()}
    page.wait(lambda: page.all("#curve circle") and " to " in page.text("#accuracy"))
    while page.browser.switch_to.active_element.get_attribute("id") != "write":
        page.press(Keys.TAB)
    page.press(Keys.ENTER)
    page.wait(lambda: "Wrote" in page.text("#message"))
    assert Path("labelled.chisim").exists() and Path("labelled-predictions.csv").exists()


def test_one_key_answers_skips_and_undoes(show):
    page = show(classes=CLASSES)
    first, second_choice = page.text("#text"), page.all("#choices bdi")[1].text
    assert page.all("#text mark") and "shelf" in page.text("#columns")
    assert "telescope, stars" in page.text("#choices")
    page.move_on("2")
    skipped = page.text("#text")
    page.move_on(Keys.RIGHT)
    assert page.labels() == {first: {second_choice}, skipped: set()}
    page.move_on(Keys.LEFT)
    assert page.text("#text") == skipped and page.labels() == {first: {second_choice}}


def test_search_change_an_answer_and_rename_a_class(show):
    page = show(classes=CLASSES)
    first = page.text("#text")
    page.move_on("cyc", Keys.ENTER)
    page.press("/", first, Keys.ENTER)
    page.wait(lambda: page.all("#found button"))
    page.move_on(Keys.ENTER)
    assert page.text("#choices [aria-pressed=true] bdi") == "cycling"
    page.move_on("bak", Keys.ENTER)
    page.all("#classes-part summary")[0].click()
    page.all("#classes button")[1].click()
    page.all("#class-name")[0].clear()
    page.all("#class-name")[0].send_keys("cooking", Keys.ENTER)
    page.wait(lambda: "cooking (1)" in page.text("#classes"))
    assert page.labels() == {first: {"cooking"}}


def test_several_labels_are_ticked_and_then_saved(show):
    page = show(classes=CLASSES, label_separator=";")
    text, likeliest = page.text("#text"), page.text("#choices bdi")
    page.move_on("1", "new one", Keys.ENTER, Keys.ENTER)
    assert page.labels() == {text: {likeliest, "new one"}}


def test_a_tab_that_is_behind_saves_nothing_and_catches_up(show):
    page = show(classes=CLASSES)
    text = page.text("#text")
    page.session.answer(0, page.session.next_row(), ["elsewhere"])
    page.move_on("1")
    page.wait(lambda: "another tab" in page.text("#message"))
    assert page.labels() == {text: {"elsewhere"}}


def test_on_a_phone_all_is_in_reach_and_markup_stays_text(show, docs):
    markup = "<img src=x onerror=alert(1)> <b>" + "long" * 300
    rows = [(f"{markup} {n} " + "word " * 900, markup, ["<i>a</i>", "b", ""][n]) for n in range(3)]
    write(docs, as_csv(rows, header=("text", "<u>note</u>", "label")))
    page = show(width=360, height=640)
    assert "onerror" in page.text("#text") and "<i>a</i>" in page.text("#choices")
    assert not page.all("img, i, u, main b")
    assert page.browser.execute_script("return document.documentElement.scrollWidth") <= 360
    for shown in (*page.all("#choices button"), *page.all("#skip")):
        assert shown.rect["y"] + shown.rect["height"] <= 640
    page.all("#choices button")[0].click()
    page.wait(lambda: "No document is left" in page.text("#name"))
