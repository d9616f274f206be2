"""Work that follows the answers without holding them up."""

import threading
import time
from collections.abc import Callable

from chisim_cli.base.errors import ChisimError

_RETRY = 1.0  # seconds


class Background:
    """A thread that does a job again after each `wake`. All calls during a job count as one."""

    def __init__(self, job: Callable[[], None], rest: float, retries: bool = False) -> None:
        """After the job it rests for `rest` times as long, which leaves the cores to the page."""
        self.problem = ""  # why the job failed last time
        self._job = job
        self._rest = rest
        self._retries = retries
        self._wanted = threading.Event()
        self._stopped = threading.Event()
        self._is_working = False
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    @property
    def is_busy(self) -> bool:
        return self._is_working or self._wanted.is_set()

    @property
    def is_interrupted(self) -> bool:
        """Whether a long job should make way."""
        return self._wanted.is_set()

    def wake(self) -> None:
        self._wanted.set()

    def stop(self) -> None:
        """Wait for the job under way, and do no more."""
        self._stopped.set()
        self._wanted.set()
        self._thread.join()

    def _work(self) -> None:
        while self._wanted.wait() and not self._stopped.is_set():
            self._is_working = True
            self._wanted.clear()
            start = time.perf_counter()
            try:
                self._job()
                self.problem = ""
            except (ChisimError, OSError, ValueError, MemoryError) as error:
                self.problem = str(error) or "out of memory"
            self._is_working = False
            self._stopped.wait(self._rest * (time.perf_counter() - start))
            if self.problem and self._retries:
                self._stopped.wait(_RETRY)
                self.wake()
