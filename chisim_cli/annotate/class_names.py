"""From a label as it was typed to a class."""

from chisim_cli.annotate.collection import Classes, Collection
from chisim_cli.errors import ChisimError
from chisim_cli.files.documents.draws import DRAWN
from chisim_cli.files.documents.labels import NONE_APPLIES, is_error, label_form, parse_labels
from chisim_cli.files.writers.escaping import spreadsheet_text
from chisim_cli.strings import squeeze


def class_name(typed: str, classes: Classes, collection: Collection) -> str:
    """In the spelling of the class that it names. A new name must survive the labelled file."""
    name = squeeze(typed)
    for known in classes:
        if label_form(known) == label_form(name):
            return known
    layout = collection.layout
    other_columns = [x for i, x in enumerate(layout.header) if i not in layout.labels]
    is_taken = name.casefold() in (DRAWN, *map(str.casefold, other_columns))
    if collection.has_flag_columns and is_taken:
        raise ChisimError(f"Each class is a column here, and '{name}' is taken.")
    is_one_label = parse_labels(name, collection.columns.label_separator) == {name}
    is_reserved = is_error(name) or name == NONE_APPLIES
    if not is_one_label or is_reserved or spreadsheet_text(name) != name:
        raise ChisimError(f"'{name}' would not be read back as one label: try another name.")
    return name
