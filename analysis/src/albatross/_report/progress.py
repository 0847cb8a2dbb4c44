"""Says on standard error what a long report is working on. A short one says nothing."""

import shutil
import sys
import threading
import time

TERMINAL_SECONDS, LOG_SECONDS = 1.0, 5.0
CLEAR_LINE = "\r\x1b[K"


class Progress:
    """A thread does the talking, so that one long read of a large file is no long silence."""

    def __init__(self, program: str) -> None:
        self._program, self._task = program, "reading the results"
        self._finished = threading.Event()
        self._thread = threading.Thread(target=self._talk, daemon=True)

    def announce(self, task: str) -> None:
        self._task = task

    def __enter__(self) -> "Progress":
        self._thread.start()
        return self

    def __exit__(self, *error: object) -> None:
        self._finished.set()
        self._thread.join()

    def _talk(self) -> None:
        start, terminal = time.monotonic(), sys.stderr.isatty()
        while not self._finished.wait(TERMINAL_SECONDS if terminal else LOG_SECONDS):
            line = f"{self._program}: {time.monotonic() - start:.0f} s, {self._task}"
            if terminal:
                _say(CLEAR_LINE + line[: shutil.get_terminal_size().columns - 1])
            else:
                _say(f"{line}\n")
        if terminal:
            _say(CLEAR_LINE)


def _say(text: str) -> None:
    print(text, end="", file=sys.stderr, flush=True)
