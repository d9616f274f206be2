"""Whatever the user does, in whatever order, no answer goes or moves unless the user said so."""

import itertools
import os
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from chisim_cli.cli.main import main
from tests.annotate.sitting import Sitting
from tests.helpers import as_csv, records, write

TEXTS = ["nice ride :)", "nice ride :(", "Nice ride :)", "I like C++", "I like C#", "=rye bread"]
TEXTS += ["full moon", "full moon", "wet <b>dough</b>", "flat &amp; tyre", "red comet", "rich soil"]
ANY = st.integers(0, 1000)
CALL = "docs.csv", "--out", "labelled.csv", "--classes", "classes.txt"


@pytest.fixture(autouse=True)
def without_a_model(monkeypatch):
    """Fitting would take most of the time, and has no say in what is written."""
    monkeypatch.setattr("chisim_cli.annotate.collection.Collection.quick_model", lambda *_: None)
    monkeypatch.setattr("chisim_cli.annotate.collection.Collection.choose", lambda *x: x[2])


@dataclass(eq=False)
class Row:
    id: str
    text: str


def one_of(items, number):
    return list(items)[number % len(items)]


def read(path):
    return records(Path(path).read_text())


def save(path, rows):
    write(path, as_csv([row.values() for row in rows[::-1]], rows[0]))


class Labelling(RuleBasedStateMachine):
    """The plain model is `labels`, and `earlier` has its versions that Undo goes back to."""

    sitting = None

    @initialize(has_ids=st.booleans())
    def begin(self, has_ids):
        os.chdir(tempfile.mkdtemp(dir=os.environ["CHISIM_CACHE"].removesuffix("cache")))
        self.key = "id" if has_ids else "place"
        self.numbers = itertools.count()
        self.rows = [Row(f"r{next(self.numbers)}", text) for text in TEXTS]
        self.in_file = ["one", "++", "three, four"]
        self.labels = {}
        self.earlier = []
        self.start()
        self.open_the_sheet()
        self.make_a_list()

    def start(self):
        write("docs.csv", as_csv([(row.id, row.text) for row in self.rows], (self.key, "text")))
        write("classes.txt", "\n".join(self.in_file))
        self.sitting = Sitting(*CALL)
        assert self.sitting.exit_code is None, self.sitting.stderr

    def stop(self):
        self.sitting.stop()
        found = {x[self.key]: x["label"].removeprefix("'") for x in read("labelled.csv")}
        assert found == {row.id: self.labels.get(row, "") for row in self.rows}

    def restart(self):
        self.stop()
        self.start()

    def status(self):
        return self.sitting.get("state")["status"]

    def a_class(self, number):
        return one_of(self.sitting.classes() or ["a first class"], number)

    def copies(self, row):
        label = self.labels.get(row)
        return [x for x in self.rows if x.text == row.text and self.labels.get(x) == label]

    def step(self, act, change):
        """Do something, change the model likewise, and note whether Undo can take it back."""
        before, last_step = dict(self.labels), self.status()["lastStep"]
        act()
        change()
        self.labels = {row: label for row, label in self.labels.items() if label}
        if self.status()["lastStep"] != last_step:
            self.earlier.append(before)
        else:
            assert self.labels == before

    def relabel(self, old, new):
        self.labels = {row: new if label == old else label for row, label in self.labels.items()}

    @invariant()
    def the_page_shows_the_labels(self):
        found = self.sitting.get("search", words="")["found"]
        for entry in found:
            assert "".join(entry["labels"]) == self.labels.get(self.rows[entry["row"]], "")
        assert len(found) >= len({row.text for row in self.rows})

    @rule(row=ANY, label=ANY)
    def answer(self, row, label):
        row, name = one_of(self.rows, row), self.a_class(label)
        self.step(
            lambda: self.sitting.answer(self.rows.index(row), name),
            lambda: self.labels.update(dict.fromkeys(self.copies(row), name)),
        )

    @rule(row=ANY)
    def skip(self, row):
        self.step(lambda: self.sitting.answer(row % len(self.rows)), lambda: None)

    @precondition(lambda self: self.sitting and self.earlier)
    @rule()
    def undo(self):
        self.sitting.post("undo")
        self.labels = self.earlier.pop()

    @precondition(lambda self: self.sitting and len(self.sitting.classes()) > 1)
    @rule(kind=st.sampled_from(["class", "merge", "delete"]), which=ANY)
    def edit_a_class(self, kind, which):
        old = self.a_class(which)
        new = {"class": f"c{next(self.numbers)}", "merge": self.a_class(which + 1)}.get(kind)
        fields = {"name": new, "old_name": old} if kind == "class" else {"name": old, "into": new}
        self.step(lambda: self.sitting.post(kind, **fields), lambda: self.relabel(old, new))

    @rule(which=ANY)
    def replace_a_line_of_the_classes_file(self, which):
        self.in_file[which % len(self.in_file)] = f"c{next(self.numbers)}"
        self.restart()

    @rule(shuffle=st.randoms(use_true_random=False))
    def sort_and_add_rows(self, shuffle):
        self.stop()
        number = next(self.numbers)
        self.rows.append(Row(f"r{number}", f"new text {number}"))
        shuffle.shuffle(self.rows)
        self.start()

    @rule(row=ANY, is_related=st.booleans())
    def change_a_text(self, row, is_related):
        self.stop()
        row = one_of(self.rows, row)
        number = next(self.numbers)
        is_corrected = is_related and self.key == "id" and row.text in TEXTS
        if is_corrected:
            row.text += f" {number}"
        else:
            unrelated = "".join(chr(0x4E00 + 9 * number + i) for i in range(9))
            self.rows[self.rows.index(row)] = Row(row.id, unrelated)
        self.earlier = []  # Undo passes over an answer whose text is gone
        self.start()

    @rule()
    def open_the_sheet(self):
        self.restart()
        self.sheet = list(zip(self.rows, read("labelled.csv"), strict=True))

    @rule(row=ANY, label=ANY, emptied=ANY)
    def save_the_sheet_late(self, row, label, emptied):
        self.restart()  # so that nothing is still to be written
        (row, cells), name = one_of(self.sheet, row), self.a_class(label)
        is_typed = row in self.rows and cells["label"].removeprefix("'") != name
        is_typed = is_typed and cells["text"].removeprefix("'") == row.text
        rows = [x | {"label": name} if x is cells and is_typed else dict(x) for _, x in self.sheet]
        if one_of(self.sheet, emptied)[0] is not row:
            one_of(rows, emptied)["label"] = ""

        def take_or_ask():
            conflicts = {self.rows[x["row"]]: x["ofFile"] for x in self.status()["conflicts"]}
            if is_typed and conflicts.get(row) != [name]:
                self.labels[row] = name

        self.step(lambda: save("labelled.csv", rows), take_or_ask)

    @rule()
    def make_a_list(self):
        Path("list.csv").unlink(missing_ok=True)
        call = ["label", "docs.csv", "--next", "4", "--only-random", "--out", "list.csv"]
        main(call, standalone_mode=False)
        self.listed = [(self.rows[self.row_number(x)], x) for x in read("list.csv")]
        self.texts_listed = [row.text for row, _ in self.listed]

    def row_number(self, cells):
        return [row.id for row in self.rows].index(cells[self.key])

    @precondition(lambda self: self.sitting and self.list_is_current())
    @rule(row=ANY)
    def take_the_list_in(self, row):
        name = f"c{next(self.numbers)}"
        self.step(lambda: self.sitting.rename(None, name), lambda: None)
        row, cells = one_of(self.listed, row)

        def take_in():
            self.stop()
            save("list.csv", [x | {"label": name * (x is cells)} for _, x in self.listed])
            assert not main(["label", *CALL, "--answers", "list.csv"], standalone_mode=False)
            self.start()

        self.step(take_in, lambda: self.labels.update(dict.fromkeys(self.copies(row), name)))

    def list_is_current(self):
        """Without ids, a list knows one of two equal texts only by its row's number."""
        texts = [row.text if row in self.rows else None for row, _ in self.listed]
        return texts == self.texts_listed and (self.key == "id" or "full moon" not in texts)

    def teardown(self):
        if self.sitting:
            self.stop()


Labelling.TestCase.settings = settings(max_examples=25, stateful_step_count=20)
TestLabelling = Labelling.TestCase
