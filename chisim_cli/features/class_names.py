"""The classes that a user names, as texts that can be compared with documents."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import regex

Classes = dict[Any, str | None] | list[Any]

_CAMEL_CASE = regex.compile(r"(?<=\p{Ll}{2})(?=\p{Lu}\p{Ll})")


def described(classes: Classes, fewest: int = 2) -> dict[Any, str]:
    """Each name with its description, which may be empty. Bad names raise a ValueError."""
    names = list(classes)
    if any(name is None or not str(name).strip() for name in names):
        raise ValueError("a class has no name")
    for name, uses in Counter(names).items():
        if uses > 1:
            raise ValueError(f"the class '{name}' is named {uses} times")
    if len(names) < fewest:
        raise ValueError(f"there is {len(names)} class, and classifying needs two or more")
    if isinstance(classes, Mapping):
        return {name: description or "" for name, description in classes.items()}
    return dict.fromkeys(names, "")


def class_text(name: Any, description: str) -> str:
    """Such as "card not working" for `card_not_working` or `CardNotWorking`."""
    words = regex.sub("[_.]", " ", _CAMEL_CASE.sub(" ", str(name)))
    return f"{words}: {description}" if description else words
