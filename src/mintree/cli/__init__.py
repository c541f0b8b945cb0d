"""Argument parsing and printing. `main` alone turns errors into messages and exit statuses."""

import atexit
import errno
import gc
import io
import os
import sys
from collections.abc import Sequence

from mintree.errors import CheckError, InputError, SolverCrash
from mintree.wording import FrontEnd

FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status."""
    atexit.register(gc.freeze)  # or the exit, after Ctrl-C too, waits for a sweep of every imported library
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for names that the terminal's encoding lacks
    try:
        from mintree.cli.app import run  # here, so that Ctrl-C during the imports is quiet too

        run(list(sys.argv[1:] if arguments is None else arguments))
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
    return 0


def _fail(message: str, status: int) -> int:
    print(f"error: {message}", file=sys.stderr)
    return status
