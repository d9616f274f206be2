"""The page of `train --html` and `evaluate --html`, in a real browser."""

import shutil

import pytest
from selenium.webdriver import Keys

from tests.boilerplate import FOOTERS, NOTICE, messages
from tests.browsing import in_both_browsers
from tests.helpers import as_csv, subjects, write
from tests.pages.screen import keeps_numbers_in_place, touch

pytestmark = pytest.mark.slow

MARKUP = '</script><img src=x onerror="window.broken=1">'


def evaluated(chisim, page, training, tested, *options):
    chisim("train", write("train.csv", as_csv(training)), "--out", "m", "--folds", 0, *options)
    tested = write("test.csv", as_csv(tested))
    chisim("evaluate", "m", tested, "--html", "p.html", "--with-texts", *options)
    page.open("p.html")


def cells(page):
    return [own.get_attribute("aria-label") for own in page.all(".matrix button")]


def go_back(page, dialogs):
    page.run("history.back()")
    page.wait(lambda: len(page.all("dialog")) == dialogs)
    assert page.all("#report")


def tap(page, target):
    """Touch its middle."""
    middle = """
        arguments[0].scrollIntoView({ block: "center", inline: "end" });
        const { x, y, width, height } = arguments[0].getBoundingClientRect();
        return [x + width / 2, y + height / 2];
    """
    touch(page, *page.run(middle, target))


def wait_for_the_first_step(page):
    """Wait until the history has no step for a dialog, and the browser has drawn what follows."""
    page.wait(lambda: page.run("return history.state") is None)
    page.browser.execute_async_script(
        "requestAnimationFrame(() => requestAnimationFrame(arguments[0]))"
    )


@in_both_browsers
def test_a_cell_opens_its_documents(chisim, page):
    texts, labels = subjects()
    rows = [(text, x.replace("sky", "<i>sky")) for text, [x] in zip(texts, labels, strict=True)]
    rows[50] = (f"{MARKUP} {texts[50]}", "<i>sky")
    chisim("train", write("t.csv", as_csv(rows)), "--out", "m", "--html", "p.html", "--with-texts")
    page.open("p.html")
    assert page.texts(".matrix button") == ["40", "1", "40", "39"]
    page.tab_to(".matrix button")
    page.press(Keys.RIGHT, Keys.ENTER)
    assert page.text("dialog h2") == "<i>sky, taken for bread: 1 document"
    assert page.texts("article .text") == [rows[50][0]]
    assert not page.all("i, img") and page.run("return window.broken") is None
    page.require_accessible()


@in_both_browsers
def test_dialogs_keep_the_focus_the_history_and_the_order_of_words(chisim, page):
    texts, labels = subjects(5)
    arabic = {"sky": "سماء", "bread": "خبز", "bike": "دراجة"}
    rows = [(text, arabic[x]) for text, [x] in zip(texts, labels, strict=True)]
    evaluated(chisim, page, rows, [*rows, (texts[0], arabic["bread"])])
    assert not page.all("main .more")  # no table is long enough to fold
    [mistake] = page.all("[data-kind=confusions] .link")

    for close in (lambda: page.press(Keys.ESCAPE), lambda: page.run("history.back()")):
        page.all("nav a")[2].click()
        mistake.send_keys(Keys.ENTER)
        assert keeps_numbers_in_place(page, "dialog h2")
        assert keeps_numbers_in_place(page, "article .about")
        close()
        wait_for_the_first_step(page)
        assert page.focused == mistake

    # The next dialog opens while the browser is still going back from the last.
    reopen = """
        const [opener, done] = arguments;
        opener.click();
        const dialog = document.querySelector("dialog");
        dialog.addEventListener("close", () => opener.click());
        addEventListener("popstate", () => done(), { once: true });
        dialog.close();
    """
    page.browser.execute_async_script(reopen, mistake)
    assert len(page.all("dialog[open]")) == 1
    go_back(page, dialogs=0)
    wait_for_the_first_step(page)


def test_with_several_labels_each_figure_opens_the_documents_that_it_counts(
    chisim, page, monkeypatch
):
    monkeypatch.setattr("chisim_cli.pages.scores._MOST_CLASSES", 2)
    texts, labels = subjects(mixed=30)
    training = list(zip(texts, map(";".join, labels), strict=True))
    sky, bread, bike = subjects(1, seed=1)[0]
    more_bread = subjects(1, seed=2)[0][1]
    tested = [(sky, "sky;ant;bee"), (bread, "sky"), (more_bread, "sky"), (bike, "bike;sky")]
    evaluated(chisim, page, training, tested, "--label-separator", ";")
    assert "(no label)" not in page.text("main") and "Ranked labels" in page.texts("h2")
    assert page.texts(".matrix tbody th") == ["(labels added)", "sky", "bread", "(other classes)"]
    assert cells(page) == [
        "bread added: 2 documents",
        "sky missed: 3 documents",
        "sky, right: 1 document",
        "sky missed, bread added: 2 documents",
        "(other classes) missed: 1 document",  # which has missed two labels
    ]

    links = page.all("td .link")  # the counts of labels missed and added
    assert [own.text for own in links[:4]] == ["3", "2", "1", "1"]
    for own in [*links[:3], page.all(".matrix button")[-1]]:
        own.click()
        assert len(page.all("dialog article")) == int(own.text)
        go_back(page, dialogs=0)

    page.all("[data-kind=mistakes] th .link")[0].click()
    assert page.text("dialog p") == "3 documents in all. Of those:"
    go_back(page, dialogs=0)

    page.button("sky missed, bread added").click()
    assert set(page.texts("article .text")) == {bread, more_bread}
    assert page.text("article .about").startswith("labelled sky · m says bread (")

    shutil.copy("m", "copy")
    compared = chisim("evaluate", "m", "copy", "test.csv", "--label-separator", ";")
    assert "right only if it gives all of a document's labels" in compared.stderr


def test_a_cell_shows_all_its_documents(chisim, page):
    texts, labels = subjects(10)
    tested = [(text, "bike") for text in subjects(110, seed=1)[0][:110]]
    evaluated(chisim, page, zip(texts, [x for [x] in labels], strict=True), tested)
    page.all(".matrix button")[0].click()
    while page.all("dialog .more")[0].is_displayed():
        page.all("dialog .more")[0].click()
    assert set(page.texts("article .text")) == {text for text, _ in tested}


def test_many_classes_on_a_phone_by_keyboard_by_touch_and_on_paper(chisim, page):
    names = [f"a_class_with_a_rather_long_name_{a}{b}" for a in "abc" for b in "abcdefghij"]
    words = {name: " ".join(f"{name[-2:]}{x}word" for x in "klm") for name in names}
    texts, labels = subjects(3, words=words)
    training = [(text, label) for text, [label] in zip(texts, labels, strict=True)]
    # One text of each class is labelled as the class seven further on.
    wrong = [(f"{words[name]} new", names[(i + 7) % 30]) for i, name in enumerate(names)]
    page.as_phone()
    evaluated(chisim, page, training, wrong + training[::3])
    assert sum(int(x.split()[-2]) for x in cells(page) if ", right" not in x) == 30
    assert "Mistakes among the other classes" in cells(page)[-1]
    numbers = [own.get_attribute("data-number") for own in page.all(".numbered thead span")[:20]]
    assert numbers == [str(number) for number in range(1, 21)]  # which tell the cut names apart
    page.require_accessible()

    page.tab_to("button.link")
    worst = page.focused.text
    assert all(map(page.sees, page.focused.find_elements("xpath", "ancestor::tr/*")))
    page.press(Keys.ENTER)
    page.tab_to("dialog .link")
    taken_for = names[names.index(worst) - 7]
    assert page.focused.text == taken_for
    page.press(Keys.ENTER)
    assert page.texts("article .text") == [f"{words[taken_for]} new"]
    go_back(page, dialogs=1)
    page.press(Keys.ESCAPE)
    page.wait(lambda: page.run("return history.state") is None)  # so Back has no idle step

    page.tab_to("#section-2 .more")
    page.press(Keys.ENTER)
    assert all(own.is_displayed() for own in page.all("#section-2 tr")[-2:])
    assert page.tab_to(".matrix button") == 1
    assert len(page.all(".matrix button:not([tabindex='-1'])")) == 1
    for key in [Keys.DOWN] * 19 + [Keys.LEFT] + [Keys.UP, Keys.RIGHT] * 4:
        page.press(key)
        assert page.sees(page.focused)

    # Their names take from one line to three, which must not move the matrix under the finger.
    for cell in page.all(".matrix button")[10:13] + page.all(".matrix button")[-2:]:
        tap(page, cell)
        page.wait(lambda: page.all("dialog"))
        assert page.text("dialog h2") == cell.get_attribute("aria-label")
        go_back(page, dialogs=0)

    assert page.texts("nav a") == page.texts("main h2")
    page.all("nav a")[-2].click()
    assert page.sees(page.all("main h2")[-2])
    heading = "return getComputedStyle(arguments[0], '::before').content"
    assert page.run(heading, page.all(".wide tbody th")[-1]) == '"precision"'

    page.as_phone(700, 1000)
    page.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": "print"})
    edges = "[...document.querySelectorAll('table')].map((x) => x.getBoundingClientRect().right)"
    assert max(page.run(f"return {edges}")) <= 700
    assert page.run(
        "const x = arguments[0]; return x.scrollHeight <= x.clientHeight", *page.all(".scrolls")
    )


def test_the_verdict_is_in_view_and_credits_no_model_with_texts_that_it_knows(chisim, page):
    texts, labels = subjects()
    rows = [(text, x) for text, [x] in zip(texts, labels, strict=True)]
    models = "_模型.chisim", "a-folder-with-a-long-name/" * 4 + "model"
    chisim("train", write("a.csv", as_csv(rows[::2])), "--out", models[0])
    chisim("train", write("b.csv", as_csv(rows[1::2])), "--out", models[1])
    page.as_phone()

    shown = chisim("evaluate", *models, "a.csv", "--html", "p.html").stdout
    page.open("p.html")
    [verdict] = page.all("section:nth-child(2) td:last-child")
    assert verdict.text.startswith("none") and "significant" not in shown + page.text("main")
    assert page.texts(".legend li") == list(models)
    page.require_accessible()

    new = [(text, x) for text, [x] in zip(*subjects(5, seed=1), strict=True)]
    chisim("evaluate", *models, write("c.csv", as_csv(rows + new)), "--html", "p.html")
    page.open("p.html")
    assert "On 15 documents: a model was trained on the other 120." in page.text("main")
    [verdict] = page.all("section:nth-child(2) td:last-child")
    page.run(
        "scrollTo(0, arguments[0].offsetTop + arguments[0].offsetParent.offsetTop - 99)", verdict
    )
    assert "not significant" in verdict.text and page.sees(verdict)
    assert page.text(".verdict").startswith("These documents do not show whether")

    page.as_phone(700, 1000)  # where the long name leaves the other columns little room
    count_lines = """
        return [...document.querySelectorAll("#section-2 td:nth-child(n + 3)")].map((cell) => {
            const range = new Range();
            range.selectNodeContents(cell);
            return range.getClientRects().length;
        });
    """
    assert page.run(count_lines) == [1, 1, 1, 1]


def test_a_long_opening_is_dimmed_and_does_not_hide_the_message(chisim, page):
    texts, labels = messages(10)
    rows = [(f"{NOTICE} {FOOTERS[1]}\n{text}", x) for text, x in zip(texts, labels, strict=True)]
    evaluated(chisim, page, rows, rows[:1])
    page.all(".matrix button")[0].click()
    assert page.text("article .text").endswith(texts[0])
    assert page.text("article .dimmed").strip().endswith(FOOTERS[1])
