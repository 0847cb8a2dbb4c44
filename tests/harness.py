"""Runs the built program as a user would. ALBATROSS names the executable."""

import os
import subprocess
import textwrap
from pathlib import Path

import xarray as xr

ROOT = Path(__file__).resolve().parent.parent
STUDIES = ROOT / "jobs" / "studies"
PROGRAM = Path(os.environ.get("ALBATROSS", ROOT / "build" / "albatross")).resolve()
MPI_ENVIRONMENT = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_orte_execute_quiet": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_ess_singleton_isolated": "1",
}


def command(*arguments, ranks=None):
    launcher = ["mpirun", "--oversubscribe", "--bind-to", "none", "-n", str(ranks)] if ranks else []
    return [*launcher, str(PROGRAM), *map(str, arguments)]


def environment(**extra):
    return {**os.environ, **MPI_ENVIRONMENT, **extra}


def albatross(*arguments, ranks=None, status=0, cwd=None, env=None, timeout=600):
    """Runs one command and checks its exit status, unless status is None."""
    result = subprocess.run(
        command(*arguments, ranks=ranks),
        cwd=cwd,
        env=environment(**(env or {})),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=timeout,
    )
    assert status is None or result.returncode == status, f"exit {result.returncode}\n{result.stderr}"
    return result


def write_study(folder, text, name="study.yaml"):
    path = Path(folder) / name
    path.write_text(textwrap.dedent(text))
    return path


def simulate(study, folder, *options, name="out.h5", **keywords):
    """Runs a study (a path, or its text) into a new file and loads the results."""
    path = study if isinstance(study, Path) else write_study(folder, study)
    output = Path(folder) / name
    albatross("run", path, "-o", output, "--overwrite", "--quiet", *options, **keywords)
    return xr.load_dataset(output)
