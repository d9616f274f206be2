"""The `dataset` keys for users' files: how to read them, and which documents to take."""

from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from chisim_cli.files.documents.columns import Columns, quote_of, separator_of
from chisim_cli.files.documents.document import Document
from chisim_cli.files.keys import Section, one_of
from chisim_cli.parameters import Count, Natural, PositiveShare


def _as_tuple(names: str | list[str] | None) -> tuple[str, ...]:
    if isinstance(names, list):
        return tuple(names)
    return (names,) if names else ()


def _names(value: Any) -> Any:
    """One column is a string, and several are a list. A column's number is a name too."""
    given = value if isinstance(value, list | tuple) else [value]
    names = [str(name) for name in given if name is not None]
    return names if len(names) > 1 else next(iter(names), None)


_Names = Annotated[str | list[str] | None, BeforeValidator(_names)]

# The keys of a dataset that say how to read its files, not which documents to take.
READING_KEYS = (
    "text_column",
    "label_column",
    "label_separator",
    "no_header",
    "separator",
    "quote",
    "encoding",
    "sheet",
)


class FileDataset(Section):
    path: str | None = None
    classes: Annotated[list[str], Field(min_length=1)] | None = None
    merge: dict[str, list[str]] = Field(default_factory=dict)
    per_class: Count | None = None
    fraction: PositiveShare | None = None
    documents: Count | None = None
    seed: Natural | None = None
    single_label: bool = False
    text_column: _Names = None
    label_column: _Names = None
    label_separator: Annotated[str, Field(min_length=1)] | None = None
    no_header: bool = False
    separator: Annotated[str, AfterValidator(separator_of)] | None = None
    quote: Annotated[str, AfterValidator(quote_of)] | None = None
    encoding: str | None = None
    # Records of datasets that name no sheet don't mention it.
    sheet: Annotated[str | None, BeforeValidator(_names), Field(exclude_if=lambda x: x is None)] = (
        None
    )
    test_path: str | None = None
    split_column: str | None = None
    group_column: str | None = None
    part: Annotated[str, one_of("train", "test")] | None = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.per_class and self.fraction:
            raise ValueError("give `per_class` or `fraction`, not both")
        if self.documents and not self.per_class:
            raise ValueError("`documents` needs `per_class`")
        if self.test_path and self.split_column:
            raise ValueError("give `test_path` or `split_column`, not both")
        return self

    @property
    def source(self) -> str:
        return str(self.path)

    def holds_out(self, document: Document) -> bool:
        """Only where a key names the split. A job learns from both folders train/ and test/."""
        is_named = bool(self.test_path or self.split_column) and self.part is None
        return is_named and document.part == "test"

    def columns(self, labelled: bool = True) -> Columns:
        """How to read its files; or if not `labelled`, a file of texts alone that is like them."""
        return Columns(
            text_column=_as_tuple(self.text_column),
            label_column=_as_tuple(self.label_column),
            split_column=_as_tuple(self.split_column) if labelled else (),
            group_column=_as_tuple(self.group_column) if labelled else (),
            label_separator=self.label_separator,
            no_header=self.no_header,
            separator=self.separator,
            quote=self.quote,
            encoding=self.encoding,
            sheet=self.sheet,
            labelled=labelled,
        )
