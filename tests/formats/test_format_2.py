"""A file of format 2, as the second release wrote it, must stay usable. Never write these files again.

format-2.h5 is shard 0/2 of study-2.yaml, merged alone, so its experiment 1 is pending. summary-2.json is its summary.
"""

import json
import shutil
import warnings
from pathlib import Path

import albatross as analysis
import h5py
import numpy as np
import pytest
import xarray as xr
from harness import albatross, simulate
from running.support import assert_part_of

HERE = Path(__file__).resolve().parent
STUDY = HERE / "study-2.yaml"


@pytest.fixture
def old(tmp_path):
    return Path(shutil.copy(HERE / "format-2.h5", tmp_path))


def test_it_opens_whole_and_undamaged(old):
    with warnings.catch_warnings(action="error"):
        results = analysis.open(old).load()
    xr.testing.assert_identical(results, xr.load_dataset(old))
    np.testing.assert_array_equal(results.trials, [[2, -1, 2], [3, -1, 3]])
    assert (results.format_version, results.baseline, results.study) == (2, "fixed", STUDY.read_text())


def test_it_summarises_as_it_did(old):
    result = albatross("summary", old, "--json")
    assert result.stderr == ""
    for row, stored in zip(json.loads(result.stdout), json.loads((HERE / "summary-2.json").read_text()), strict=True):
        for key, value in stored.items():
            assert row[key] == (pytest.approx(value, rel=1e-9) if isinstance(value, float) else value), key


def test_its_checksums_and_seal_still_count(old):
    with h5py.File(old, "r+") as file:
        file["trials"][0, 2] = 3
    old.write_bytes(old.read_bytes().replace(b"for ever", b"for now."))
    errors = albatross("summary", old).stderr
    assert "stopping: 2\n" in errors and "damaged outside its results" in errors


def test_it_resumes_extends_and_merges(old, tmp_path):
    before = xr.load_dataset(old).sel(experiment=[0, 2])
    simulate(STUDY, tmp_path, "--shard", "1/2")
    albatross("merge", "-o", tmp_path / "both.h5", old, tmp_path / "out.h5")
    assert "resuming after 4" in albatross("run", STUDY, "-o", old, "--experiments", 4).stderr
    for after in map(xr.load_dataset, [tmp_path / "both.h5", old]):
        assert (after.status == 1).all()
        assert_part_of(before, after)
