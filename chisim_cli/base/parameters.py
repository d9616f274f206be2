"""Declare and check the parameters of estimators and the sections of configs.

A parameter's range is written once, as its type annotation. An estimator's `fit` and the loader of
configs both check values against it, with pydantic.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, Literal, TypeVar, dataclass_transform, get_type_hints

import numpy as np
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, TypeAdapter, ValidationError

from chisim_cli.base.errors import nearest_name


def _not_bool(value: Any) -> Any:
    """Refuse True and False, which pydantic would take for 1 and 0."""
    if isinstance(value, bool):
        raise ValueError("should be a number, not yes or no")
    return value


Integer = Annotated[int, BeforeValidator(_not_bool)]
Count = Annotated[Integer, Field(ge=1)]
Natural = Annotated[Integer, Field(ge=0)]
Folds = Annotated[Integer, Field(ge=2)]
Number = Annotated[float, Field(allow_inf_nan=False), BeforeValidator(_not_bool)]
Positive = Annotated[Number, Field(gt=0)]
NonNegative = Annotated[Number, Field(ge=0)]
Share = Annotated[Number, Field(ge=0, le=1)]
PositiveShare = Annotated[Number, Field(gt=0, le=1)]
ClassWeight = Literal["balanced"] | dict[Any, NonNegative] | None


_Class = TypeVar("_Class", bound=type)


def _as_tuple(value: Any) -> Any:
    return tuple(value) if isinstance(value, list | tuple | range | np.ndarray) else (value,)


# Each of these takes one value, or several values for cross-validation to choose from.
CountChoice = Annotated[tuple[Count, ...], Field(min_length=1), BeforeValidator(_as_tuple)]
PositiveChoice = Annotated[tuple[Positive, ...], Field(min_length=1), BeforeValidator(_as_tuple)]
NonNegativeChoice = Annotated[
    tuple[NonNegative, ...], Field(min_length=1), BeforeValidator(_as_tuple)
]


@dataclass_transform(eq_default=False)
def parameters(estimator: _Class) -> _Class:
    """Give an estimator's class a constructor that only stores its annotated fields.

    scikit-learn requires that of a constructor. The values are checked later, in `fit`.
    """
    dataclass(repr=False, eq=False)(estimator)
    return estimator


@cache
def parameter_types(estimator_class: Any) -> dict[str, TypeAdapter[Any]]:
    """Return a validator for each parameter of the class's constructor, by name."""
    hints = get_type_hints(estimator_class.__init__, include_extras=True)
    return {name: TypeAdapter(hint) for name, hint in hints.items() if name != "return"}


def check_parameters(estimator: Any) -> None:
    """Raise a ValueError if one of the estimator's parameters is out of its range.

    A value that is valid only after conversion, such as "3" or 3.0 for a count, is replaced by the
    converted one.
    """
    for name, adapter in parameter_types(estimator.__class__).items():
        value = getattr(estimator, name)
        try:
            valid = adapter.validate_python(value)
        except ValidationError as error:
            raise ValueError(f"{name}={value!r}: {error.errors()[0]['msg']}") from None
        if valid is not value and not _is_same_kind(value, valid):
            setattr(estimator, name, valid)


class Section(BaseModel):
    """A group of settings that cannot be changed, and that refuses unknown keys."""

    model_config = ConfigDict(extra="forbid", frozen=True)


def one_of(*names: str) -> BeforeValidator:
    """Return a validator that accepts one of the names, ignoring case, hyphens and underscores."""

    def plain(name: str) -> str:
        return name.lower().replace("-", "").replace("_", "")

    def validate(value: Any) -> str:
        if match := [name for name in names if plain(name) == plain(str(value))]:
            return match[0]
        raise ValueError(f"unknown value '{value}'; {nearest_name(str(value), names)}")

    return BeforeValidator(validate)


def explained(problem: Any, keys_at: Callable[[Any], Iterable[str]]) -> str:
    """Return one of pydantic's validation errors as a message for the user.

    `keys_at` takes the path of a section, and returns the keys that the section allows.
    """
    path = problem["loc"]
    kind = problem["type"]
    message = problem["msg"].removeprefix("Value error, ").replace("Input should", "should")
    if kind == "extra_forbidden":
        message = f"unknown key; {nearest_name(str(path[-1]), keys_at(path[:-1]))}"
    elif kind == "literal_error":
        names = re.findall("'(.*?)'", problem["ctx"]["expected"])
        value = str(problem["input"])
        message = f"unknown value '{value}'; {nearest_name(value, names)}"
    elif kind == "missing":
        message = "is missing"
    elif kind == "model_type":
        message = f"expected keys ({', '.join(keys_at(path))}), not {problem['input']!r:.60}"
    elif kind != "value_error":
        message += f", not {problem['input']!r:.60}"
    return message


def _is_same_kind(value: Any, converted: Any) -> bool:
    """Tell whether a value can be used as it was given, in place of its converted form."""
    if isinstance(converted, list | dict):  # any collection of the same items will do
        return True
    return np.can_cast(np.asarray(value).dtype, np.asarray(converted).dtype, "same_kind")
