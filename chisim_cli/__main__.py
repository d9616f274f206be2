"""The `chisim` process: how signals end it, how its threads wait, and how it prints."""

import gc
import io
import os
import signal
import sys

_STOPPING = ("SIGINT", "SIGTERM", "SIGHUP")
_OBJECTS_PER_COLLECTION = 200_000  # at Python's 700, collecting takes a tenth of `predict`'s time
# After each loop in C, a thread waits so long for the one that reads rows. Python's own is 5 ms.
_SWITCH_SECONDS = 0.0002


def run() -> None:
    received: list[int] = []

    def stop(number: int, frame: object) -> None:
        received.append(number)
        raise KeyboardInterrupt  # which unwinds, so that no partial file is left

    for number in (getattr(signal, name) for name in _STOPPING if hasattr(signal, name)):
        if signal.getsignal(number) != signal.SIG_IGN:  # as nohup leaves it
            signal.signal(number, stop)
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    sys.setswitchinterval(_SWITCH_SECONDS)
    let_idle_threads_sleep()
    _print_in_utf8()
    try:
        _silence_libraries()
        from chisim_cli.cli.main import main

        main(prog_name="chisim")
    except BaseException as error:  # an interrupted import may raise anything
        is_exit = isinstance(error, SystemExit)
        if not received or (is_exit and not error.args[0]):
            raise
        if not is_exit:
            print("Interrupted.", file=sys.stderr)
        sys.exit(128 + received[0])


def let_idle_threads_sleep() -> None:
    """Those of OpenMP and OpenBLAS spin instead, which on a busy machine slows a job severalfold.

    It holds for the libraries that are loaded afterwards, and in child processes.
    """
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")  # the least that it takes


def _print_in_utf8() -> None:
    """Write all output as UTF-8. On Windows, the usual encoding of a pipe lacks most letters.

    Standard error needs nothing, because Python escapes what it cannot encode there.
    """
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")


def _silence_libraries() -> None:
    """Their warnings are for programmers, who can ask for them with PYTHONWARNINGS=default."""
    import logging
    import warnings

    if sys.warnoptions:
        return
    warnings.simplefilter("ignore")
    logging.lastResort = logging.NullHandler()
    os.environ["PYTHONWARNINGS"] = "ignore"  # for the workers
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")


if __name__ == "__main__":
    run()
