"""Where the compiled program and library are."""

import os
import shutil
from pathlib import Path

_HERE = Path(__file__).resolve().parent
_ADVICE = "install the whole of albatross with `pip install .` in its checkout, or build it with jobs/setup.sh"
# Beside the program, or where `meson install` puts it.
_LIBRARY_PATTERNS = ["libalbatross.so", "../lib*/libalbatross.so.0", "../lib/*/libalbatross.so.0"]


def _programs() -> list[Path]:
    """The one that came with this package, that named by ALBATROSS, the checkout's, and the one on the PATH."""
    in_checkout = _HERE / "../../../../build/albatross"
    places = [_HERE / "albatross", os.environ.get("ALBATROSS"), in_checkout, shutil.which("albatross")]
    return [Path(place).resolve() for place in places if place and os.path.isfile(place)]


def program() -> Path:
    for path in _programs():
        return path
    raise FileNotFoundError(f"the albatross program was not found; {_ADVICE}")


def library() -> Path:
    for folder in (path.parent for path in _programs()):
        for pattern in _LIBRARY_PATTERNS:
            for path in sorted(folder.glob(pattern)):
                return path
    raise FileNotFoundError(f"libalbatross was not found; {_ADVICE}")
