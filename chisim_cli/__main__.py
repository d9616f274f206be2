"""Start the `chisim` process: set up its signals, threads and output, and run the command."""

import gc
import io
import os
import signal
import sys

_STOP_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP")
# The garbage collector runs after this many new objects. At Python's default of 700, it takes a
# tenth of `predict`'s time.
_OBJECTS_PER_COLLECTION = 200_000
# A thread that returns from C waits up to this long for the interpreter's lock, which the thread
# that reads the rows is holding. Python's default is 5 ms.
_SWITCH_SECONDS = 0.0002


def run() -> None:
    """Run the command line. After a signal to stop, exit with 128 plus the signal's number."""
    received: list[int] = []

    def stop(number: int, frame: object) -> None:
        received.append(number)
        raise KeyboardInterrupt  # an exception runs the clean-up, so no partial file is left

    for number in (getattr(signal, name) for name in _STOP_SIGNALS if hasattr(signal, name)):
        if signal.getsignal(number) != signal.SIG_IGN:  # nohup has set SIGHUP to be ignored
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
        has_succeeded = is_exit and not error.args[0]
        if not received or has_succeeded:
            raise
        if not is_exit:
            print("Interrupted.", file=sys.stderr)
        sys.exit(128 + received[0])


def let_idle_threads_sleep() -> None:
    """Make the idle threads of OpenMP and OpenBLAS sleep.

    By default they spin, which on a busy machine slows a job severalfold. The setting reaches only
    the libraries that are loaded afterwards, and child processes.
    """
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")  # the lowest value that it accepts


def _print_in_utf8() -> None:
    """Write all output as UTF-8. On Windows, the usual encoding of a pipe lacks most letters.

    Standard error needs nothing, because Python escapes what it cannot encode there.
    """
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")


def _silence_libraries() -> None:
    """Hide the libraries' warnings. A programmer can see them with PYTHONWARNINGS=default."""
    import logging
    import warnings

    if sys.warnoptions:
        return
    warnings.simplefilter("ignore")
    # This hides their logs. Without a handler here, Python and Dask would each use their own.
    logging.root.addHandler(logging.NullHandler())
    os.environ["PYTHONWARNINGS"] = "ignore"  # worker processes read this
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")


if __name__ == "__main__":
    run()
