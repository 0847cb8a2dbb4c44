"""Work that may crash or never end, tried in a child process."""

import faulthandler
import os
import resource
import signal
from collections.abc import Callable


def succeeds_in_child(work: Callable[[], object], seconds: float) -> bool:
    """Within so much processor time. Nothing that it does or prints comes back."""
    child = os.fork()
    if child == 0:
        try:
            faulthandler.disable()
            os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            signal.signal(signal.SIGPROF, signal.SIG_DFL)
            signal.setitimer(signal.ITIMER_PROF, seconds)
            work()
            os._exit(0)
        finally:
            os._exit(1)
    return os.waitpid(child, 0)[1] == 0
