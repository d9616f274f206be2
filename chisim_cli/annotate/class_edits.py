"""Changes to the classes on the page, each checked before it becomes an event."""

from chisim_cli.annotate.class_names import class_name
from chisim_cli.annotate.collection import Classes, Collection
from chisim_cli.annotate.journal.events import ClassEdit
from chisim_cli.errors import ChisimError
from chisim_cli.strings import squeeze


def naming(
    name: str, description: str, old_name: str | None, classes: Classes, collection: Collection
) -> ClassEdit:
    """Add a class; or give the class `old_name` that name and description."""
    if old_name is not None:
        _require(old_name, classes)
    existing = class_name(name, classes, collection)
    if existing in classes and existing != old_name:
        raise ChisimError(f"There is a class '{existing}' already. To join two, merge them.")
    return ClassEdit(name=squeeze(name), description=squeeze(description), old_name=old_name)


def merging(name: str, into: str, classes: Classes) -> ClassEdit:
    _require(name, classes)
    _require(into, classes)
    if name == into:
        raise ChisimError("Choose another class to merge it into.")
    description = classes[into] or classes[name]
    return ClassEdit(name=into, description=description, old_name=name, how="merge")


def deleting(name: str, classes: Classes) -> ClassEdit:
    _require(name, classes)
    return ClassEdit(name=name, how="delete")


def _require(name: str, classes: Classes) -> None:
    if name not in classes:
        raise ChisimError(f"There is no class '{name}'.")
