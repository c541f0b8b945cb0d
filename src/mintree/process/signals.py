"""Holds Ctrl-C and SIGTERM back during a fork, whose hooks would swallow the KeyboardInterrupt."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_ENDINGS = (signal.SIGINT, signal.SIGTERM)


@contextmanager
def signals_held() -> Iterator[Callable[[], None]]:
    """Restore the handlers and deliver the signals when the block ends.

    A child never gets there, and calls the yielded function.
    """
    caught: list[int] = []
    # A mask is not enough: any thread, such as one of BLAS, may take a signal for the main one.
    is_main = threading.current_thread() is threading.main_thread()
    handled = [number for number in _ENDINGS if is_main and callable(signal.getsignal(number))]
    handlers = {each: signal.signal(each, lambda number, _: caught.append(number)) for each in handled}
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, _ENDINGS)

    def release() -> None:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        for number, handler in handlers.items():
            signal.signal(number, handler)

    try:
        yield release
    finally:
        release()
        for number in caught:
            signal.raise_signal(number)
