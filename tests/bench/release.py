"""A build of the first release, for the benchmark to run beside the present one."""

import os
import subprocess
from pathlib import Path

COMMIT = "80fb384"
ROOT = Path(__file__).resolve().parents[2]


def release_folder() -> Path:
    """The release's tree, with the program in its build/. It is made once, from this repository's history."""
    folder = ROOT / "build" / f"release-{COMMIT}"
    if not (folder / "build/albatross").exists():
        folder.mkdir(parents=True, exist_ok=True)
        archive = subprocess.check_output(["git", "-C", ROOT, "archive", COMMIT])
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        # The set-up puts Meson and Ninja there on a machine that lacks them.
        with_tools = os.environ | {"PATH": f"{ROOT}/.venv/bin:{os.environ['PATH']}"}
        for words in ["meson", "setup", "-Ddebug=false", "build"], ["ninja", "-C", "build", "albatross"]:
            subprocess.run(words, cwd=folder, env=with_tools, check=True, stdout=subprocess.DEVNULL)
    return folder
