"""Worker processes that leave Ctrl-C to the command."""

import signal
import threading

from joblib import Parallel, delayed


def start_workers(n_jobs: int) -> None:
    """Start the processes that joblib will reuse, deaf to Ctrl-C.

    A terminal interrupts every process of a command, and each would print its own traceback.
    They inherit that the signal is ignored, and joblib ends them when the command is interrupted.
    """
    if threading.current_thread() is not threading.main_thread():
        return  # Only the main thread may set a signal's handler.
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        Parallel(n_jobs)([delayed(int)()])  # Any task starts them all.
    finally:
        signal.signal(signal.SIGINT, handler)
