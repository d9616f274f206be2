"""What every job on a user's documents does around its work."""

from collections.abc import Iterator
from contextlib import contextmanager

from chisim_cli.errors import ChisimError
from chisim_cli.terminal import progress_notes


@contextmanager
def working() -> Iterator[None]:
    """Show progress, and turn an estimator's refusal of the documents into a message."""
    try:
        with progress_notes():
            yield
    except ValueError as error:
        raise ChisimError(f"the method cannot use these documents: {error}") from error
