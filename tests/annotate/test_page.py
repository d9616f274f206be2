"""The labelling page, in a browser."""

import threading
import time
from pathlib import Path

import pytest
from selenium.webdriver import ActionChains, Keys
from werkzeug.serving import make_server

from tests.annotate.sitting import TRUTH, written
from tests.boilerplate import FOOTERS, with_footers
from tests.browsing import in_both_browsers
from tests.helpers import ROOT, as_csv, records, write

pytestmark = pytest.mark.slow
CLASSES = "--classes", ROOT / "data" / "example-classes.txt"
READING = 0.3  # seconds; the page takes a quicker key for a slip


class Labelling:
    """A tab, with the sitting that it shows."""

    def __init__(self, page, sitting):
        self._page = page
        self.sitting = sitting

    def __getattr__(self, name):
        return getattr(self._page, name)

    def move_on(self, *keys):
        """Press keys that lead to another document."""
        before = self.text("#name")
        self.press(*keys)
        self.wait(lambda: self.text("#name") != before)
        time.sleep(READING)

    def labels(self):
        recent = self.sitting.get("status")["recent"]
        return {self.sitting.question(x["row"])["text"]: set(x["labels"]) for x in recent}


@pytest.fixture
def show(page, start):
    servers = []

    def open_page(*options):
        sitting = start(*options)
        servers.append(make_server("127.0.0.1", 0, sitting.app, threaded=True))
        threading.Thread(target=servers[-1].serve_forever, args=[0.02], daemon=True).start()
        page.open(f"http://127.0.0.1:{servers[-1].port}/{sitting.token}/")
        page.wait(lambda: page.text("#text"))
        return Labelling(page, sitting)

    yield open_page
    page.browser.get("about:blank")
    for server in servers:
        server.shutdown()


def test_from_no_classes_to_a_model_by_keyboard_alone(show):
    page = show()
    page.press("x")
    assert page.sees(page.all("#choices button")[0])  # the new class, in a list that was empty
    page.press(Keys.ESCAPE)
    for number in range(1, 26):
        assert page.all("#check")[0].is_displayed() == (number % 5 == 0)
        assert not (number % 5 == 0 and page.all("mark"))
        name = TRUTH[page.text("#text")]
        is_known = name in page.sitting.classes()
        page.move_on(*([name[:4], Keys.DOWN] if is_known else [name, Keys.ENTER]), Keys.ENTER)
    assert page.labels() == {text: {TRUTH[text]} for text in page.labels()}
    page.wait(lambda: page.all("#curve circle") and " to " in page.text("#accuracy"))
    page.require_accessible()
    page.tab_to("#write")
    page.press(Keys.ENTER)
    page.wait(lambda: "Wrote" in page.text("#message"))
    assert Path("labelled.chisim").exists() and Path("labelled-predictions.csv").exists()


@in_both_browsers
def test_one_key_answers_skips_and_undoes(show):
    page = show(*CLASSES)
    first, second_choice = page.text("#text"), page.all("#choices bdi")[1].text
    assert page.all("#text mark") and "shelf" in page.text("#columns")
    assert "telescope, stars" in page.text("#choices")
    order = page.texts("#choices bdi")
    page.move_on("2")
    assert page.text("#message").startswith(f"Saved: “{second_choice}” for document")
    assert page.texts("#choices bdi") == order and first[:50] in page.text("#choices .example")
    skipped = page.text("#text")
    page.move_on(Keys.RIGHT)
    assert page.labels() == {first: {second_choice}, skipped: set()}
    page.move_on(Keys.LEFT)
    assert page.text("#text") == skipped and page.labels() == {first: {second_choice}}
    assert page.text("#message").startswith("Undone: a skip for document")


def test_search_change_an_answer_and_rename_a_class(show):
    page = show(*CLASSES)
    first = page.text("#text")
    page.move_on("cycling", Keys.ENTER)
    page.press("/", first, Keys.ENTER)
    page.wait(lambda: page.all("#found article"))
    assert page.text("#found mark") == first.split()[0]
    page.move_on(Keys.ENTER)
    assert page.text("#choices [aria-pressed=true] bdi") == "cycling"
    page.wait(lambda: page.text("#found [aria-current=true] .about") == "cycling")
    page.move_on("Baking", Keys.ENTER)
    page.wait(lambda: page.text("#found [aria-current=false] .about") == "baking")
    page.button("baking (1)").click()
    page.all("#class-name")[0].clear()
    page.all("#class-name")[0].send_keys("cooking", Keys.ENTER)
    page.wait(lambda: "cooking (1)" in page.text("#classes"))
    assert page.labels() == {first: {"cooking"}}
    page.wait(lambda: page.text("#found .about") == "cooking")

    page.press("/", "the", Keys.ENTER)
    count = len(page.sitting.find("the"))
    page.wait(lambda: page.text("#found-note") == f"Found {count} documents.")
    [found], [aside] = page.all("#found"), page.all("aside")
    assert count > 30 and found.rect["height"] < aside.rect["height"] / 2


@in_both_browsers
def test_several_labels_are_ticked_and_then_saved(show):
    page = show(*CLASSES, "--label-separator", ";")
    text, likeliest = page.text("#text"), page.text("#choices bdi")
    page.press("1")
    page.wait(lambda: page.all("#choices [aria-pressed=true]"))
    page.press("new one", Keys.ENTER, Keys.ENTER)
    page.wait(lambda: len(page.all("#choices [aria-pressed=true]")) == 2)
    page.move_on(Keys.ENTER)
    second, best_two = page.text("#text"), {x.text for x in page.all("#choices bdi")[:2]}
    page.press("1", "2")
    page.wait(lambda: len(page.all("#choices [aria-pressed=true]")) == 2)
    page.all("#recent-part summary")[0].click()
    page.move_on(Keys.ENTER)
    third = page.text("#text")
    page.all("#none")[0].click()
    page.wait(lambda: "none applies" in page.text("#message"))
    page.sitting.stop()
    labels = {text: set(cell.split(";")) for text, cell in written().items()}
    assert labels == {text: {likeliest, "new one"}, second: best_two, third: {"(none applies)"}}


@pytest.mark.parametrize("what", ["click", "1", Keys.RIGHT])
def test_a_double_click_or_a_key_pressed_twice_gives_one_answer(show, what):
    page = show(*CLASSES)
    actions = ActionChains(page.browser, duration=0)
    if what == "click":
        actions.move_to_element(page.all("#choices button")[0]).click().pause(0.1).click()
    else:
        actions.send_keys(what).pause(0.1).send_keys(what)
    actions.pause(0.8).perform()
    assert len(page.labels()) == 1


@pytest.mark.parametrize(
    ("classes", "typed"),
    [
        (["not relevant", "spam"], "relevant"),
        (["cart", "spam"], "car"),
        (["a", "b", "c", "d"], "3d printing"),
        (["a", "b", "c", "3d printing"], "3d printing"),
        (["a", "b", "c", "d"], "2024"),
        (["a", "b"], "#tag"),
        (["1", "2", "10"], "10"),
    ],
)
def test_what_is_typed_is_what_is_saved(show, classes, typed):
    page = show("--classes", write("classes.txt", "\n".join(classes)))
    text = page.text("#text")
    actions = ActionChains(page.browser)
    for key in (*typed, *[Keys.ENTER] * (1 if typed in classes else 2)):
        actions.send_keys(key).pause(0.05)
    actions.perform()
    page.wait(page.labels)
    assert page.labels() == {text: {typed}}


def test_where_classes_are_numbers_a_digit_means_itself(show):
    page = show("--classes", write("c.txt", "1: moon\n2: dough\n3: wheel\n4: soil\n5: oven"))
    expected = {}
    for digit in "5513":
        expected[page.text("#text")] = {digit}
        page.move_on(digit)
    assert page.labels() == expected


def test_an_answer_whose_text_was_corrected_leads_to_that_text(show, start, docs):
    text = start().answer_truly(3)[0]["text"]
    write(docs, docs.read_text().replace(text, text[:-1]))
    page = show()
    assert "1 answer" in page.text("#notices")
    assert text in page.text("#strays") and TRUTH[text] in page.text("#strays")
    page.all("#strays button")[0].click()
    page.wait(lambda: page.text("#text") == text[:-1])
    page.move_on(TRUTH[text], Keys.ENTER)
    assert not page.all("#strays-part")[0].is_displayed()


def test_a_tab_that_is_behind_saves_nothing_and_catches_up(show):
    page = show(*CLASSES)
    text = page.text("#text")
    page.sitting.answer(page.sitting.question()["row"], "elsewhere")
    page.move_on("1")
    page.wait(lambda: "another tab" in page.text("#message"))
    assert page.labels() == {text: {"elsewhere"}}


def test_on_a_phone_all_is_in_reach_and_markup_stays_text(show, page, docs):
    markup = "<img src=x onerror=alert(1)> <b>" + "long" * 300
    rows = [(f"{markup} {n} " + "word " * 900, markup, ["<i>a</i>", "b", ""][n]) for n in range(3)]
    write(docs, as_csv(rows, header=("text", "<u>note</u>", "label")))
    page.as_phone(360, 640)
    page = show()
    assert "onerror" in page.text("#text") and "<i>a</i>" in page.text("#choices")
    assert not page.all("img, i, u, main b")
    page.require_accessible()
    assert all(map(page.sees, page.all("#choices button, #skip")))
    page.move_on(Keys.RIGHT)
    assert all(map(page.sees, page.all("#message, #undo, #revisit")))
    page.move_on(Keys.ENTER)
    assert "skipped before" in page.text("#name")
    assert all(map(page.sees, page.all("#message, #undo, #skip")))
    page.all("#choices button")[0].click()
    page.wait(lambda: "No document is left" in page.text("#name"))


def test_skipped_documents_are_listed_and_come_back_in_turn(show):
    page = show(*CLASSES)
    skipped = []
    for _ in range(2):
        skipped.append(page.text("#text"))
        page.move_on(Keys.RIGHT)
    page.all("#skipped-part summary")[0].click()
    page.wait(lambda: page.texts("#skipped .text") == skipped)
    page.all("#revisit-now")[0].click()
    for text in skipped:
        page.wait(lambda text=text: page.text("#text") == text)
        page.move_on("1")
    assert page.labels().keys() == set(skipped) and all(page.labels().values())


def test_a_mistyped_class_is_merged_or_deleted_and_a_doubt_is_noted(show):
    page = show(*CLASSES)
    first = page.text("#text")
    page.move_on("?", "=or bread?", Keys.ENTER, "bakng", Keys.ENTER, Keys.ENTER)
    page.move_on("oops", Keys.ENTER, Keys.ENTER)
    page.button("bakng (1)").click()
    page.require_accessible()
    page.all("dialog select")[0].send_keys("baking", Keys.TAB, Keys.ENTER)
    page.wait(lambda: "merging “bakng” into “baking”" in page.text("#message"))
    page.button("oops (1)").click()
    page.button("Delete").click()
    page.wait(lambda: len(page.all("#choices button")) == 4)
    page.sitting.stop()
    assert written() == {first: "baking"}
    assert written(column="unsure") == {first: "yes"}
    assert written(column="unsure_note") == {first: "'=or bread?"}


@in_both_browsers
def test_a_class_keeps_its_digit_when_others_are_merged_or_deleted(show, start):
    sitting = start("--classes", write("c.txt", "a\nb\nc\nd"))
    sitting.answer(0, "e")
    sitting.post("merge", name="a", into="d")
    sitting.post("delete", name="b")
    sitting.rename("c", "see")
    sitting.post("class", name="f")
    sitting.post("delete", name="d")
    sitting.post("undo")
    page = show()  # in another sitting
    assert page.texts("#choices kbd") == ["3", "4", "5", "6"]
    assert page.texts("#choices bdi") == ["see", "d", "e", "f"]
    page.press("2")
    page.wait(lambda: "the class that had the digit 2 is gone" in page.text("#message"))
    assert not page.all("#typed")[0].get_attribute("value")
    page.move_on("4")
    assert page.text("#message").startswith("Saved: “d”")

    for name in "ghijklm":
        page.sitting.post("class", name=name)
    page.sitting.post("delete", name="e")
    page.sitting.post("merge", name="g", into="m")
    digits = page.sitting.get("status")["digits"]
    assert [digits[x] for x in "1234567890"] == [None, None, "see", "d", None, "f", None, *"hij"]


def test_an_eleventh_class_moves_no_digit_and_all_are_in_view(show, page):
    names = [f"{letter}word, harvest, tonnes" for letter in "zyxwvutsrq"]
    lines = [f"{name}: {name}, {', '.join(['export', 'weather'] * 5)}" for name in names]
    page.as_phone(1366, 768)
    page = show("--classes", write("c.txt", "\n".join(lines)), "--only-random")
    page.move_on("another", Keys.ENTER, Keys.ENTER)
    assert page.texts("#choices bdi") == [*names, "another"]
    assert page.text("#choices small").startswith("export")
    [choices] = page.all("#choices")
    assert choices.get_property("scrollHeight") <= choices.get_property("clientHeight")
    page.move_on("1")
    assert page.text("#message").startswith(f"Saved: “{names[0]}”")


def test_stray_keys_make_no_class_and_part_of_a_name_offers_the_whole(show):
    page = show(*CLASSES, "--only-random")
    page.press("1234")
    page.wait(lambda: "1234 gave no class" in page.text("#message"))
    assert page.labels() == {} and not page.all("#typed")[0].get_attribute("value")

    # The digit comes again just as the next document does, which nobody has read by then.
    again = """
        const press = () => document.body.dispatchEvent(
            new KeyboardEvent("keydown", { key: "1", bubbles: true }));
        const observer = new MutationObserver(() => (observer.disconnect(), setTimeout(press)));
        observer.observe(document.getElementById("name"), { childList: true });
    """
    page.run(again)
    page.move_on("x", Keys.BACKSPACE, "1")
    time.sleep(READING)
    assert list(page.labels().values()) == [{"astronomy"}]
    page.move_on("x", Keys.BACKSPACE, Keys.RIGHT)
    page.press("x", Keys.BACKSPACE, "/moon")
    assert page.all("#query")[0].get_attribute("value") == "moon"

    page.press(Keys.ESCAPE, "bak")
    assert page.texts("#choices bdi") == ["baking", "bak"]
    page.press(Keys.ENTER)
    page.button("Take baking").click()
    page.wait(lambda: page.text("#message").startswith("Saved: “baking”"))


def test_a_document_that_was_drawn_at_random_is_an_example_of_its_class_too(start):
    sitting = start("--only-random")
    row = sitting.question()["row"]
    [own] = sitting.answer(row, "a")["status"]["classes"]
    assert [example["row"] for example in own["examples"]] == [row]


def test_a_random_document_stays_random_when_a_class_is_deleted_or_an_import_undone(show):
    page = show(*CLASSES, "--only-random")
    page.move_on("1")
    page.move_on("2")
    text = page.text("#text")
    page.button("baking (1)").click()
    page.button("Delete").click()
    page.wait(lambda: "deleting" in page.text("#message"))
    assert page.text("#text") == text and page.all("#check")[0].is_displayed()
    page.move_on("1")
    page.move_on("1")  # the one that lost its label

    # A spreadsheet answers the document on the screen, and Undo makes it the next one again.
    text = page.text("#text")
    page.wait(lambda: len(written()) == 3)
    rows = records(Path("labelled.csv").read_text())
    rows = [row | {"label": "cycling"} if row["text"] == text else row for row in rows]
    write("labelled.csv", as_csv([row.values() for row in rows], rows[0]))
    page.run("dispatchEvent(new Event('focus'))")
    page.wait(lambda: page.text("#text") != text)
    page.move_on(Keys.LEFT)
    assert page.text("#text") == text and page.all("#check")[0].is_displayed()
    page.sitting.stop()
    assert list(written(column="drawn").values()) == ["random"] * 3


def test_a_labelled_file_that_cannot_be_read_is_named_as_the_cause(show):
    page = show(*CLASSES)
    Path("labelled.csv").unlink()
    Path("labelled.csv").mkdir()  # which even root cannot read
    page.press("1")
    page.wait(lambda: page.text("#message"))
    assert page.text("#message").startswith("Cannot use labelled.csv: ")
    Path("labelled.csv").rmdir()
    time.sleep(READING)
    page.move_on("2")
    assert list(page.labels().values()) == [{"baking"}]


def test_a_damaged_labelled_file_is_replaced_and_its_notice_leaves_room_for_the_text(show, docs):
    write(docs, as_csv(zip(f"{text} " * 20 for text in list(TRUTH)[:20]), ["text"]))
    page = show(*CLASSES)
    page.as_phone(667, 331)
    damage = b"PK\x03\x04\x00\x00 no table"
    Path("labelled.csv").write_bytes(damage)
    page.all("#choices button")[0].click()
    page.wait(lambda: page.text("#message").startswith("Saved"))
    [notices], [text] = page.all("#notices"), page.all("#text")
    assert notices.get_property("scrollHeight") <= notices.get_property("clientHeight")
    page.wait(lambda: "long" in text.get_attribute("class"))
    assert text.rect["height"] > 5 * float(text.value_of_css_property("line-height")[:-2])
    page.button("Details").click()
    [copy] = Path().glob("labelled-edited-*.csv")
    assert "cannot be read" in page.text("dialog") and copy.name in page.text("dialog")
    page.sitting.stop()
    assert copy.read_bytes() == damage and list(written().values()) == ["astronomy"]


def test_the_text_and_the_classes_have_room_on_every_screen(show, docs):
    texts = [f"{text} " * (300 // len(text)) for text in list(TRUTH)[:20]]
    write(docs, as_csv(zip(texts), ["text"]))
    names = [f"a_class_with_a_rather_long_name_{a}{b}" for a in "abcdéf" for b in "abcdefghij"]
    page = show("--classes", write("c.txt", "\n".join(names)), "--label-separator", ";")
    [text], [typed] = page.all("#text"), page.all("#typed")
    for size in (667, 331), (390, 664), (1280, 800):
        page.as_phone(*size)
        assert all(map(page.sees, page.all("#choices button")[:4]))
        assert len({own.rect["y"] for own in page.all(".tools button")}) == 1  # in one row
        assert all(map(page.sees, page.all(".tools button")))
        if size != (667, 331):
            assert text.get_property("scrollHeight") <= text.get_property("clientHeight")
    assert len({own.rect["height"] for own in page.all("#choices bdi")[:10]}) == 1  # none wraps

    place = typed.rect
    assert sorted(page.texts("#choices bdi")) == sorted(names)
    page.press("name_ej")
    assert page.texts("#choices bdi") == [names[49], "name_ej"] and typed.rect == place


def test_a_digit_then_a_note_answers_with_that_class_and_makes_none(show):
    page = show(*CLASSES)
    text = page.text("#text")
    page.move_on("2?not sure", Keys.ENTER)
    page.sitting.stop()
    assert written() == {text: "baking"} and written(column="unsure_note") == {text: "not sure"}


def test_a_new_class_needs_its_own_confirmation(show):
    page = show(*CLASSES)
    page.press("2x", Keys.ENTER)
    page.wait(lambda: "There is no class" in page.text("dialog"))
    page.require_accessible()
    page.press(Keys.ESCAPE)
    page.wait(lambda: page.focused.get_attribute("value") == "2x")
    page.press(Keys.ENTER)
    page.wait(lambda: page.all("dialog"))
    page.run("history.back()")
    page.wait(lambda: page.focused.get_attribute("value") == "2x")
    assert page.labels() == {} and len(page.sitting.classes()) == 4


def test_a_note_outlasts_undo_and_needs_no_new_answer(show):
    page = show(*CLASSES)
    page.move_on("?first", Keys.ENTER, "1")
    page.move_on(Keys.LEFT)
    assert page.all("#note")[0].get_attribute("value") == "first"
    page.all("#unsure")[0].click()
    page.wait(lambda: page.text("#message").startswith("Saved: the note for document"))
    page.move_on("1")
    text = page.text("#text")
    row = page.sitting.find(text)[0]
    page.move_on("2")
    page.press("/", text, Keys.ENTER)
    page.wait(lambda: page.all("#found article"))
    page.move_on(Keys.ENTER)
    page.press("?second", Keys.ENTER)
    page.wait(lambda: page.text("#message").startswith("Saved: “unsure” and the note for document"))
    assert page.sitting.question(row)["remark"]["note"] == "second"
    page.all("#unlabel")[0].click()
    page.wait(lambda: "no label" in page.text("#message"))
    page.sitting.stop()
    assert sorted(written(column="unsure_note").values()) == ["first", "second"]
    assert list(written().values()) == ["astronomy"]


def test_a_tick_follows_its_class_to_a_new_name(show):
    page = show(*CLASSES, "--label-separator", ";")
    page.press("2")
    page.wait(lambda: page.all("#choices [aria-pressed=true]"))
    page.button("baking (0)").click()
    page.all("#class-name")[0].send_keys(" bread", Keys.ENTER)
    page.wait(lambda: "renaming" in page.text("#message"))
    assert page.texts("#choices [aria-pressed=true] bdi") == ["baking bread"]


def test_the_page_asks_about_a_conflict_and_a_class_that_has_left_the_file(show, start, page):
    sitting = start("--classes", write("c.txt", "a\nb\nc"))
    header, first, *others = Path("labelled.csv").read_text().splitlines()
    sitting.answer(0, "a")
    sitting.stop()
    write("labelled.csv", "\n".join([header, first.removesuffix(",,,") + "b,,,", *others]))
    write("c.txt", "b\nc\nd")
    page.as_phone()
    page = show()
    page.require_accessible()
    assert "differ on 1 document" in page.text("#notices") and page.sees(page.all(".notice")[0])
    page.all(".notice button:last-child")[0].click()  # which closes the notice of the edit
    assert "was edited" not in page.text("#notices")
    page.button("Rename or merge").click()
    page.all("dialog select")[0].send_keys("d", Keys.TAB, Keys.ENTER)
    page.wait(lambda: "Keep “d”" in page.text("#conflicts") and not page.all("dialog"))
    page.button("Decide").click()
    assert page.sees(page.button("Take the file"))
    page.button("Take the file").click()
    page.wait(lambda: not page.text("#conflicts") and not page.text("#notices"))
    assert page.sitting.question(0)["labels"] == ["b"]


@pytest.mark.parametrize("n_lost", [1, 3])
def test_a_lost_reply_is_not_called_unsaved_and_saves_once(show, n_lost):
    page = show(*CLASSES)
    lose_replies = """
        const real = fetch;
        let left = arguments[0];
        window.fetch = async (path, options) => {
            const response = await real(path, options);
            if (options.method && left-- > 0) throw new TypeError("lost");
            return response;
        };
    """
    page.run(lose_replies, n_lost)
    page.press("1")
    page.wait(lambda: page.text("#message"))
    if n_lost == 3:
        assert "not known whether this was saved" in page.text("#message")
        page.move_on("2")
    assert page.text("#message").startswith("Saved: “astronomy”")
    assert list(page.labels().values()) == [{"astronomy"}]


def test_a_passage_is_dimmed_unless_it_is_kept(show, docs):
    write(docs, as_csv(zip(with_footers(TRUTH, FOOTERS[:1])), ["text"]))
    tab = show()
    assert tab.text("#text .dimmed") == FOOTERS[0]
    assert tab.text("#text").removesuffix(FOOTERS[0]).strip() in TRUTH
    assert not show("--keep-boilerplate").all("#text .dimmed")
    assert not show().all("#text .dimmed")  # the journal remembers the flag
