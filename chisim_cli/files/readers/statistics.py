"""Reading Stata and SPSS files. A coded value is read as its label."""

import io
from dataclasses import replace
from typing import Any

from chisim_cli.base.errors import missing_extra, opening
from chisim_cli.files.documents.columns import Columns, name_key
from chisim_cli.files.readers.content import Content
from chisim_cli.files.readers.frames import Frame
from chisim_cli.files.sheet import Sheet


def read_stata(content: Content, columns: Columns) -> Sheet:
    import pandas as pd

    with opening(content.path, "a Stata file"):
        # pandas's own conversion refuses two values that have one label.
        file = io.BytesIO(content.whole())
        with pd.read_stata(file, iterator=True, convert_categoricals=False) as reader:
            data, labels = reader.read(), reader.value_labels()
            sets = dict(zip(data, reader._lbllist, strict=True))  # no public method gives these
            named = {name: labels[own] for name, own in sets.items() if own in labels}
            return _sheet(data, named, reader.variable_labels())


def read_spss(content: Content, columns: Columns) -> Sheet:
    try:
        import pyreadstat
    except ImportError as error:
        raise missing_extra("SPSS", "spss") from error
    with opening(content.path, "an SPSS file"), content.as_file() as path:
        data, about = pyreadstat.read_sav(path, encoding=columns.encoding)
        return _sheet(data, about.variable_value_labels, about.column_names_to_labels)


def _sheet(data: Any, value_labels: dict[str, Any], questions: dict[str, Any]) -> Sheet:
    """Make a sheet of a DataFrame, with labels for its coded values and questions as aliases."""
    import pandas as pd

    for name in data:
        labels = value_labels.get(name, {})
        data[name] = pd.Series([labels.get(x, _whole_number(x)) for x in data[name]], dtype=object)
    aliases = {name_key(question): name for name, question in questions.items() if question}
    sheet = Frame(data).sheet()
    return replace(sheet, aliases={x: name for x, name in aliases.items() if x not in sheet.names})


def _whole_number(value: Any) -> Any:
    """Return 3.0 as 3, since both programs store whole numbers as floats."""
    return int(value) if isinstance(value, float) and value.is_integer() else value
