"""Which classes have got another name, between two versions of a classes file."""

from collections.abc import Callable, Collection

from chisim_cli.errors import ChisimError
from chisim_cli.features.words import split
from chisim_cli.files.documents.labels import label_form


def renamed_classes(
    before: dict[str, str], after: dict[str, str], in_use: Collection[str]
) -> dict[str, str]:
    """Each new name by the old one. Both files are descriptions by name, in their lines' order."""
    gone = [name for name in before if name not in after]
    new = [name for name in after if name not in before]

    def is_described_alike(old: str, name: str) -> bool:
        words, others = set(split(before[old])), set(split(after[name]))
        return not words or not others or 2 * len(words & others) >= min(len(words), len(others))

    def is_in_its_place(old: str, name: str) -> bool:
        is_on_its_line = list(before).index(old) == list(after).index(name)
        return is_on_its_line or len(gone) == len(new) == 1

    signs: list[Callable[[str, str], bool]] = [  # the surest first
        lambda old, name: label_form(old) == label_form(name),
        lambda old, name: before[old] == after[name] != "",
        lambda old, name: is_in_its_place(old, name) and is_described_alike(old, name),
    ]
    renamed = {}
    for is_same_class in signs:
        for old in list(gone):
            matches = [name for name in new if is_same_class(old, name)]
            if len(matches) == 1:
                renamed[old] = matches[0]
                gone.remove(old)
                new.remove(matches[0])
    for old in gone:
        if new and old in in_use:
            raise ChisimError(
                f"the class '{old}' has answers and is gone from the classes file, where"
                f" '{new[0]}' is new. To rename it, keep its line and description for one start."
                " To replace it, keep both classes for one start"
            )
    return renamed
