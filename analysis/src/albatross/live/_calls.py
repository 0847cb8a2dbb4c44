"""Calls into the library for one learner: one at a time, and without making Ctrl-C wait."""

import math
import threading
import time
import weakref
from concurrent.futures import Future
from ctypes import CDLL, c_void_p

from . import _library

# A longer call is made on another thread, since Python sees no signal while its own thread is in C.
PATIENCE_SECONDS = 0.05


def _free(library: CDLL, learner: c_void_p, study: c_void_p) -> None:
    library.alb_learner_free(learner)
    library.alb_study_free(study)


class Calls:
    """Owns a study and a learner. A call that was interrupted runs on, and keeps them alive until it ends."""

    def __init__(self) -> None:
        self.study, self.learner = c_void_p(), c_void_p()
        self.lock = threading.Lock()
        self._library = _library.load()
        self._longest: dict[str, float] = {}
        weakref.finalize(self, _free, self._library, self.learner, self.study).atexit = False

    def __call__(self, function: str, *arguments: object) -> tuple[int, str]:
        """The status and the message. The function's last argument, the error, is added here."""
        quick = self._longest.get(function, math.inf) < PATIENCE_SECONDS
        if quick or threading.current_thread() is not threading.main_thread():
            return self._call(function, arguments)
        outcome: Future[tuple[int, str]] = Future()
        try:
            threading.Thread(target=self._call_for, args=(outcome, function, arguments), daemon=True).start()
        except RuntimeError as error:
            raise MemoryError(str(error)) from None
        return outcome.result()

    def _call_for(self, outcome: Future[tuple[int, str]], function: str, arguments: tuple[object, ...]) -> None:
        try:
            outcome.set_result(self._call(function, arguments))
        except Exception as error:
            outcome.set_exception(error)

    def _call(self, function: str, arguments: tuple[object, ...]) -> tuple[int, str]:
        message = _library.Message()
        with self.lock:
            start = time.thread_time()
            status = getattr(self._library, function)(*arguments, message)
            self._longest[function] = max(self._longest.get(function, 0), time.thread_time() - start)
        return status, message.value.decode(errors="replace")
