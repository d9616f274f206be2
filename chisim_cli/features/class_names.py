"""Check the classes that a user names, and turn them into texts to compare with documents."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import regex

Classes = dict[Any, str | None] | list[Any]  # names, with or without descriptions

THE_REST = ""  # the text of a class that has no subject, and takes what fits no other class

_NEGATION = regex.compile(r"(not|non)[\s-]+(.+)")
# This matches between the words of CamelCase, but not within names such as iPhone or McCoy.
_CAMEL_CASE = regex.compile(r"(?<=\p{Ll}{2})(?=\p{Lu}\p{Ll})")


def described(classes: Classes, fewest: int = 2) -> dict[Any, str]:
    """Return a dict from each class's name to its description, which may be empty.

    Raise a ValueError if a name is blank or repeated, or if there are fewer classes than `fewest`.
    """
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


def texts_of_classes(descriptions: Mapping[Any, str]) -> dict[Any, str]:
    """Return each class's `class_text` by its name, or THE_REST if it takes the rest.

    That is a class with the description `*`, one named `other`, and `not X` beside `X`.
    """
    plain = {name: class_text(name, "").casefold().strip() for name in descriptions}
    subjects = set(plain.values())

    def takes_the_rest(name: Any) -> bool:
        negation = _NEGATION.fullmatch(plain[name])
        is_opposite = negation is not None and negation[2] in subjects
        if negation and negation[1] == "non" and descriptions[name]:
            is_opposite = False  # such as non-fiction, which is a subject of its own
        return (
            is_opposite or plain[name] in ("other", "others") or descriptions[name] in ("*", "＊")
        )

    return {
        name: THE_REST if takes_the_rest(name) else class_text(name, description)
        for name, description in descriptions.items()
    }


def classes_to_show(classes: list[str], multilabel: bool) -> list[str]:
    """Return the classes that a table or a plot needs. Of two, one says all about the other.

    That one is the second, such as `yes` or `1`, unless it only takes the rest.
    """
    if multilabel or len(classes) != 2:
        return classes
    first, second = classes
    texts = texts_of_classes(dict.fromkeys(classes, ""))
    return [first if texts[second] == THE_REST else second]


def class_text(name: Any, description: str) -> str:
    """Return a class's name in plain words, followed by its description if it has one.

    Both `card_not_working` and `CardNotWorking` become three words.
    """
    words = regex.sub("[_.]", " ", _CAMEL_CASE.sub(" ", str(name)))
    return f"{words}: {description}" if description else words
