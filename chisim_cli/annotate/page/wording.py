"""What a step of the labeller did, as the page says it."""

from chisim_cli.annotate.journal.events import Answer, ClassEdit
from chisim_cli.annotate.journal.progress import Step
from chisim_cli.annotate.session import Session
from chisim_cli.strings import shortened

_NAME = 30  # characters


def step_text(session: Session, step: Step) -> str:
    if isinstance(step.event, ClassEdit):
        return _class_edit_text(step.event)
    name = session.collection.documents[step.rows[0]].name
    return f"{_answer_text(step.event)} for document {shortened(name, _NAME)}"


def _answer_text(answer: Answer) -> str:
    labels = ", ".join(f"“{shortened(label, _NAME)}”" for label in answer.labels)
    text = labels or ("“none applies”" if answer.fits_none else "a skip")
    return f"{text} (unsure)" if answer.remark and answer.remark.is_unsure else text


def _class_edit_text(edit: ClassEdit) -> str:
    if edit.how == "delete":
        return f"deleting the class “{edit.name}”"
    if edit.how == "merge":
        return f"merging “{edit.old_name}” into “{edit.name}”"
    if edit.old_name is None:
        return f"adding the class “{edit.name}”"
    if edit.old_name == edit.name:
        return f"describing “{edit.name}”"
    return f"renaming “{edit.old_name}” to “{edit.name}”"
