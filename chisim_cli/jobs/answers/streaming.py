"""A model at work on a stream of documents: in threads or on a cluster, a few batches at a time."""

import logging
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, TypeVar

from chisim_cli.files.documents.document import Document
from chisim_cli.terminal import progress_bar
from chisim_cli.threads import alone, in_threads

_log = logging.getLogger(__name__)
_Result = TypeVar("_Result")

THREADS = 2  # more would only wait for the interpreter, and take memory


def streamed(
    work: Callable[[list[str]], _Result],
    batches: Iterable[list[Document]],
    scheduler: str | None = None,
    threads: int = THREADS,
) -> Iterator[tuple[list[Document], _Result]]:
    """Each batch that is not empty, in order, with what `work` made of its texts."""
    waiting: deque[list[Document]] = deque()

    def texts() -> Iterator[list[str]]:
        for batch in batches:
            waiting.append(batch)
            yield [document.text for document in batch]

    function = partial(_unless_empty, work)
    if scheduler:
        from chisim_cli.dask_cluster import on_cluster

        results = on_cluster(function, texts(), scheduler)
    else:
        results = in_threads(function, texts(), threads)
    n_done = 0
    with progress_bar(unit=" documents", unit_scale=True, delay=2) as bar:
        for result in results:
            if batch := waiting.popleft():
                yield batch, result
                n_done += len(batch)
                bar.update(len(batch))
                if bar.disable:
                    _log.info("Answered %s", f"{n_done:,}")


def _unless_empty(work: Callable[[list[str]], Any], texts: list[str]) -> Any:
    with alone():
        return work(texts) if texts else None
