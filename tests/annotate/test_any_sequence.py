"""Whatever the user does, in whatever order, the labelled file holds what the user said."""

import itertools
import os
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule

from tests.annotate.sitting import Sitting
from tests.helpers import as_csv, records, write

TEXTS = ["nice ride :)", "nice ride :(", "Nice ride :)", "I like C++", "I like C#", "=rye bread"]
TEXTS += ["full moon", "full moon", "wet dough", "flat tyre", "red comet", "rich soil"]
ANY = st.integers(0, 1000)


@pytest.fixture(autouse=True)
def without_a_model(monkeypatch):
    """Fitting would take most of the time, and has no say in what is written."""
    monkeypatch.setattr("chisim_cli.annotate.collection.Collection.quick_model", lambda *_: None)
    monkeypatch.setattr("chisim_cli.annotate.collection.Collection.choose", lambda *x: x[2])


@dataclass(eq=False)
class Class:
    name: str


@dataclass(eq=False)
class Row:
    id: str
    text: str


class Labelling(RuleBasedStateMachine):
    """The plain model is `said`: what was said of which rows, in order."""

    sitting = None

    @initialize(has_ids=st.booleans())
    def begin(self, has_ids):
        os.chdir(tempfile.mkdtemp(dir=os.environ["CHISIM_CACHE"].removesuffix("cache")))
        self.header = ("id" if has_ids else "place", "text")
        self.numbers = itertools.count()
        self.rows = [Row(f"r{next(self.numbers)}", text) for text in TEXTS]
        self.classes = [Class("one"), Class("two"), Class("three")]
        self.in_file = {own: own.name for own in self.classes}
        self.said = []  # of ("answer" or "edit", rows, class), or ("rename", class, old name)
        self.start()

    def start(self):
        self.shown = list(self.rows)
        write("docs.csv", as_csv([(row.id, row.text) for row in self.rows], self.header))
        write("classes.txt", "\n".join(self.in_file.values()))
        self.sitting = Sitting("docs.csv", "--out", "labelled.csv", "--classes", "classes.txt")
        assert self.sitting.exit_code is None, self.sitting.stderr
        self.check()

    def stop(self):
        self.sitting.stop()
        self.check()

    def check(self):
        found = {x[self.header[0]]: x["label"] for x in records(Path("labelled.csv").read_text())}
        labels = {row.id: self.label_of(row) for row in self.shown}
        assert found == {id: own.name if own else "" for id, own in labels.items()}

    def label_of(self, row):
        latest = (x for x in reversed(self.said) if x[0] in ("answer", "edit") and row in x[1])
        return next(latest, [None] * 3)[2]

    def copies(self, row):
        label = self.label_of(row)
        return [x for x in self.rows if x.text == row.text and self.label_of(x) is label]

    @rule(row=ANY, label=ANY)
    def answer(self, row, label):
        row %= len(self.rows)
        own = self.classes[label % len(self.classes)]
        self.sitting.answer(row, own.name)
        self.said.append(("answer", self.copies(self.rows[row]), own))

    @rule(row=ANY)
    def skip(self, row):
        row %= len(self.rows)
        self.sitting.answer(row)
        if not self.label_of(self.rows[row]):
            self.said.append(("answer", self.copies(self.rows[row]), None))

    def steps(self):
        """Those that Undo reaches: made on the page, and about something that can be seen."""
        answers = [x for x in self.said if x[0] == "answer" and set(x[1]) & set(self.rows)]
        return [x for x in self.said if x[0] == "rename" or x in answers]

    @precondition(lambda self: self.sitting and self.steps())
    @rule()
    def undo(self):
        self.sitting.post("undo")
        last = self.steps()[-1]
        position = max(i for i, step in enumerate(self.said) if step is last)
        kind, own, old_name = self.said.pop(position)
        if kind == "rename" and old_name:
            own.name = old_name

    @rule(which=ANY)
    def rename_on_the_page(self, which):
        own = self.classes[which % len(self.classes)]
        name = f"class {next(self.numbers)}"
        self.sitting.rename(own.name, name)
        self.said.append(("rename", own, own.name))
        own.name = name

    @rule(which=ANY)
    def rename_in_the_classes_file(self, which):
        self.stop()
        own = self.classes[which % len(self.classes)]
        own.name = self.in_file[own] = f"class {next(self.numbers)}"
        # Taking back an earlier renaming on the page leaves this one standing.
        self.said = [("rename", own, None) if x[1] is own else x for x in self.said]
        self.start()

    @rule(shuffle=st.randoms(use_true_random=False))
    def sort_and_add_rows(self, shuffle):
        self.stop()
        number = next(self.numbers)
        self.rows.append(Row(f"r{number}", f"new text {number}"))
        shuffle.shuffle(self.rows)
        self.start()

    @rule(row=ANY)
    def correct_a_text(self, row):
        self.stop()
        row %= len(self.rows)
        text = f"{self.rows[row].text} {next(self.numbers)}"
        if self.header[0] == "id":
            self.rows[row].text = text
        else:
            self.rows[row] = Row(self.rows[row].id, text)
        self.start()

    @rule(row=ANY, label=ANY, is_running=st.booleans())
    def correct_the_labelled_file(self, row, label, is_running):
        self.stop()
        if is_running:
            self.start()
        row %= len(self.rows)
        own = [*self.classes, None][label % (len(self.classes) + 1)]
        rows = records(Path("labelled.csv").read_text())
        rows[row]["label"] = own.name if own else ""
        write("labelled.csv", as_csv([x.values() for x in rows[::-1]], rows[0]))
        if own is not self.label_of(self.rows[row]):
            self.said.append(("edit", [self.rows[row]], own))
        if not is_running:
            self.start()

    def teardown(self):
        if self.sitting:
            self.stop()


Labelling.TestCase.settings = settings(max_examples=25, stateful_step_count=20)
TestLabelling = Labelling.TestCase
