"""`predict`: a saved model, applied to a file."""

from pathlib import Path

from chisim_cli.errors import ChisimError
from chisim_cli.files.readers.frames import Source
from chisim_cli.files.sheet import Sheet
from chisim_cli.jobs.answers.groups import ModelGrouper
from chisim_cli.jobs.answers.labels import AnswerOptions, ModelLabeller
from chisim_cli.jobs.answers.rows import answer_all
from chisim_cli.jobs.inputs.options import Options
from chisim_cli.jobs.inputs.saved_models import load_any_model, open_for


def predict(
    model: Path, new: Source, options: Options, asked: AnswerOptions, scheduler: str | None
) -> Sheet:
    """A row for each document of `new`: its labels, or with a model of topics its groups."""
    saved = load_any_model(model)
    file = open_for(saved, new, options.columns())
    if saved.kind == "classifier":
        return answer_all(file, ModelLabeller(saved.model, asked), scheduler)
    for flag in asked.needing_confidence:
        raise ChisimError(f"{flag} is for labels, and this is a model of topics")
    return answer_all(file, ModelGrouper(saved.model), scheduler)
