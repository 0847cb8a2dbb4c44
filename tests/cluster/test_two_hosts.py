"""One run on two hosts that share a TCP link and the program, and no other file."""

import re
import shutil

import pytest
import xarray as xr
from harness import PROGRAM, STUDIES, simulate

pytestmark = pytest.mark.heavy

OPTIONS = ["--experiments", 40, "--set", "steps=20"]


def test_workers_need_neither_the_study_nor_its_table_nor_the_output(network, tmp_path):
    folder = tmp_path / "private"
    folder.mkdir()
    for name in "preference.yaml", "gambles.csv":
        shutil.copy(STUDIES / name, folder)
    network.run("worker", "mount", "-t", "tmpfs", "-o", "ro", "tmpfs", folder)
    assert network.run("worker", "ls", folder) == ""

    # Stands where ssh would: takes a host, and a command line for its shell.
    agent = tmp_path / "agent"
    agent.write_text(f'#!/bin/sh\nhost=$1\nshift\nexec {network.folder}/on "$host" sh -c "$*"\n')
    agent.chmod(0o755)
    settings = {
        "OMPI_MCA_plm_rsh_agent": str(agent),  # Open MPI 4
        "PRTE_MCA_plm_ssh_agent": str(agent),  # Open MPI 5
        "OMPI_MCA_pml": "ob1",
        "OMPI_MCA_btl": "tcp,self",
    }
    mpirun = ["mpirun", "--allow-run-as-root", "--host", "master:1,worker:2", "--bind-to", "none"]
    run = [PROGRAM, "run", folder / "preference.yaml", "-o", folder / "out.h5", *OPTIONS]
    network.run("master", *mpirun, *run, env=settings)

    results = xr.load_dataset(folder / "out.h5")
    assert (results.status == 1).all()
    xr.testing.assert_equal(results, simulate(folder / "preference.yaml", tmp_path, *OPTIONS))
    # The master could have done it all alone, but then the results would not have crossed the link.
    sent = re.search(r"TX:.*\n\s*(\d+)", network.run("worker", "ip", "-statistics", "link", "show", "eth0"))
    assert int(sent[1]) > results.nbytes / 10
