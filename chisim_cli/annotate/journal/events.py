"""What a journal's lines hold. A field that is added needs a default, so that older lines read."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict


class _Event(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Start(_Event):
    """The command was run, and something differs from the time before."""

    event: Literal["start"] = "start"
    options: dict[str, Any]  # those that were given, or remembered
    text_columns: list[str]
    classes: dict[str, str]  # of the classes file, each with its description
    renamed: dict[str, str]  # in that file: each new name by the old one
    added: frozenset[str]  # the input's texts, by `AboutRows.spelling`
    removed: frozenset[str]


class AboutRows(_Event):
    """It finds its rows again when the input has been sorted, added to or corrected."""

    text: str  # a hash that ignores case and white space
    spelling: str = ""  # a hash of the text as it is written
    given: list[str] = []  # the labels that the input has for the rows
    has_twins: bool = False  # whether other rows had the same `text`
    ids: list[str] = []
    only: list[str] = []  # the rows' keys, if equal rows were left out
    excerpt: str = ""  # to show if the rows are gone


class Remark(_Event):
    is_unsure: bool = False
    note: str = ""


class Answer(AboutRows):
    """Given on the page or in a list. No labels are a skip, unless it `fits_none`."""

    event: Literal["answer"] = "answer"
    labels: list[str]
    is_check: bool  # drawn at random
    list_key: str = ""  # a hash of the documents of the list that it came in
    fits_none: bool = False
    remark: Remark | None = None  # None leaves an earlier one as it is


class Correction(AboutRows):
    """Made in the labelled file. None removes the label, and [] says that none applies."""

    event: Literal["correction"] = "correction"
    labels: list[str] | None


class ClassEdit(_Event):
    """A new class; or with `old_name`, another name or description for one."""

    event: Literal["class"] = "class"
    name: str
    description: str = ""
    old_name: str | None = None
    how: Literal["edit", "merge", "delete"] = "edit"  # a merge is of `old_name` into `name`


class Undo(_Event):
    event: Literal["undo"] = "undo"
    passed_over: int = 0  # later answers that stay, since their rows are not in the input


class Export(_Event):
    """A model or predictions were written, and so may be replaced."""

    event: Literal["export"] = "export"
    sha256: str


Event = Start | Answer | Correction | ClassEdit | Undo | Export
