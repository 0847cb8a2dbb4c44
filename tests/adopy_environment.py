"""A virtual environment that holds ADOpy, whose source needs a NumPy older than the one everything else uses."""

import fcntl
import subprocess
import sys
from pathlib import Path

FOLDER = Path(__file__).resolve().parent.parent / "build-adopy"
REQUIREMENTS = ["adopy==0.4.1", "numpy==1.23.5", "scipy==1.10.1", "pandas==1.5.3"]
# NumPy 1.23 has no build for any later Python.
SUPPORTED = sys.version_info < (3, 12)


def adopy_python() -> Path:
    """The environment's interpreter. The first call installs it, and later ones find it in place."""
    python, stamp = FOLDER / "bin" / "python", FOLDER / "requirements.stamp"
    wanted = "\n".join([str(FOLDER), sys.version, *REQUIREMENTS])
    FOLDER.mkdir(exist_ok=True)
    with open(FOLDER / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (python.exists() and stamp.exists() and stamp.read_text() == wanted):
            subprocess.run([sys.executable, "-m", "venv", "--without-pip", FOLDER], check=True)
            pip = [sys.executable, "-m", "pip", "--python", python, "--quiet", "--disable-pip-version-check"]
            subprocess.run([*pip, "install", "--only-binary=:all:", "--no-compile", *REQUIREMENTS], check=True)
            stamp.write_text(wanted)
    return python
