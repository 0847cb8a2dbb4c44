"""A build of the first release, for the benchmark to run beside the present one."""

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
        if not (folder / "build/build.ninja").exists():
            subprocess.run(
                ["meson", "setup", "-Ddebug=false", "build"], cwd=folder, check=True, stdout=subprocess.DEVNULL
            )
        subprocess.run(["ninja", "-C", folder / "build", "albatross"], check=True, stdout=subprocess.DEVNULL)
    return folder
