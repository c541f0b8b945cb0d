"""Argument parsing and printing. `main` alone turns errors into messages and exit statuses."""

import atexit
import errno
import gc
import io
import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager

from mintree.errors import CheckError, InputError, SolverCrash
from mintree.wording import ARGUMENTS, FrontEnd

FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status."""
    atexit.register(gc.freeze)  # or the exit, after Ctrl-C too, waits for a sweep of every imported library
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for names that the terminal's encoding lacks
    outside = ARGUMENTS.set(words := list(sys.argv[1:] if arguments is None else arguments))
    try:
        with _orderly_signals():
            from mintree.cli.app import run  # here, so that Ctrl-C during the imports is quiet too

            run(list(words))
    except SystemExit as stop:
        return stop.code if isinstance(stop.code, int) else FAILED
    except KeyboardInterrupt:
        return INTERRUPTED
    except InputError as error:
        return _fail(error.message.worded(FrontEnd.SHELL), BAD_INPUT)
    except (CheckError, SolverCrash) as error:
        return _fail(str(error), FAILED)
    except MemoryError:
        return _fail("out of memory", FAILED)
    except Exception as error:
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            # Python would try the unwritten text again at exit, and print that failure too.
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
            return _fail(f"cannot write {error.filename or 'the output'}: {error.strerror}", BAD_INPUT)
        import traceback

        traceback.print_exc()
        return _fail("internal error; the traceback above shows where", FAILED)
    finally:
        ARGUMENTS.reset(outside)
    return 0


@contextmanager
def _orderly_signals() -> Iterator[None]:
    """SIGTERM ends a command as Ctrl-C does. An inherited "ignore SIGCHLD" would hide how a child ended."""

    def stop(number: int, frame: object) -> None:
        signal.signal(number, signal.SIG_IGN)  # a second one must not cut the tidying short
        raise KeyboardInterrupt

    with ExitStack() as undo:
        if threading.current_thread() is threading.main_thread():
            for number, handler in ((signal.SIGTERM, stop), (signal.SIGCHLD, signal.SIG_DFL)):
                undo.callback(signal.signal, number, signal.signal(number, handler) or signal.SIG_DFL)
        yield


def _fail(message: str, status: int) -> int:
    print(f"error: {message}", file=sys.stderr)
    return status
