"""A file of format 1, as the first release wrote it, must stay usable. Never write these files again.

format-1.h5 is shard 0/2 of study.yaml, merged alone, so its experiment 1 is pending. summary.json is its summary.
No test here needs today's program to give the stored numbers again: a later one may round differently.
"""

import json
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
import xarray as xr
from harness import albatross, simulate
from running.support import assert_part_of

HERE = Path(__file__).resolve().parent
STUDY = HERE / "study.yaml"


@pytest.fixture
def old(tmp_path):
    return Path(shutil.copy(HERE / "format-1.h5", tmp_path))


@pytest.mark.parametrize("engine", ["netcdf4", "h5netcdf"])
def test_it_opens_whole(old, engine):
    results = xr.load_dataset(old, engine=engine)
    np.testing.assert_array_equal(results.status, [[1, 0, 1]] * 2)
    assert (results.format_version, results.study) == (1, STUDY.read_text())
    assert results.table_1_text == (HERE / "inputs.csv").read_text()
    done = results.sel(experiment=[0, 2], step=[1, 2])
    for name, variable in done.data_vars.items():
        assert variable.dtype.kind != "f" or np.isfinite(variable).any(), name

    # The conjugate posterior of a slope with a standard normal prior, under noise of sd 2.
    exact = done.sel(condition="exact", input="x", parameter="slope")
    precision = 1 + (exact.x**2).sum("step") / 4
    np.testing.assert_allclose(exact.posterior_mean.sel(step=2), (exact.x * exact.y).sum("step") / 4 / precision)


def test_it_summarises_as_it_did(old):
    rows = json.loads(albatross("summary", old, "--json").stdout)
    for row, stored in zip(rows, json.loads((HERE / "summary.json").read_text()), strict=True):
        for key, value in stored.items():
            assert row[key] == (pytest.approx(value, rel=1e-9) if isinstance(value, float) else value), key


@pytest.mark.parametrize("experiments", [3, 5], ids=["resumed", "extended"])
def test_it_goes_on_and_keeps_what_it_had(old, experiments):
    before = xr.load_dataset(old)
    assert "resuming after 4" in albatross("run", STUDY, "-o", old, "--experiments", experiments).stderr
    after = xr.load_dataset(old)
    assert (after.status == 1).all() and after.sizes["experiment"] == experiments
    assert after.history.startswith(before.history)
    assert_part_of(before.sel(experiment=[0, 2]), after)


def test_it_merges_with_a_new_shard(old, tmp_path):
    before, new = xr.load_dataset(old), simulate(STUDY, tmp_path, "--shard", "1/2")
    albatross("merge", "-o", tmp_path / "both.h5", old, tmp_path / "out.h5")
    both = xr.load_dataset(tmp_path / "both.h5")
    assert_part_of(before.sel(experiment=[0, 2]), both)
    assert_part_of(new.drop_vars("probe_x"), both)


def test_new_files_keep_every_name_and_type(old, tmp_path):
    stored, new = xr.load_dataset(old), simulate(STUDY, tmp_path)
    assert set(stored.attrs) <= set(new.attrs)
    for name, variable in stored.variables.items():
        assert (new[name].dims, new[name].dtype.kind) == (variable.dims, variable.dtype.kind), name
    assert new.status.flag_meanings.startswith(stored.status.flag_meanings)


def test_results_of_two_releases_are_mixed_with_one_warning_and_a_note(old, tmp_path):
    mixed, before = "releases that compute differently", old.read_bytes()
    assert mixed not in albatross("run", STUDY, "-o", old, "--shard", "0/2").stderr and old.read_bytes() == before
    assert mixed not in albatross("merge", "-o", tmp_path / "copy.h5", old).stderr
    simulate(STUDY, tmp_path, "--shard", "1/2")
    for words in (["merge", tmp_path / "out.h5"], ["run", STUDY]):
        path = shutil.copy(tmp_path / "copy.h5", tmp_path / "mixed.h5")
        assert mixed in albatross(*words, "-o", path).stderr
        assert mixed not in albatross("run", STUDY, "-o", path, "--experiments", 4).stderr
        assert xr.load_dataset(path).history.count(mixed) == 1


def test_it_gains_checksums_and_the_variables_that_it_lacked(old):
    albatross("run", STUDY, "-o", old)
    results = xr.load_dataset(old)
    np.testing.assert_array_equal(results.unreliable.sel(condition="members") >= 0, [False, True, False])
    np.testing.assert_array_equal(results.candidate_count, [3, 3])
    with h5py.File(old, "r+") as file:
        file["risk"][0, 0, 0] += 1
    assert "1 damaged experiment" in albatross("summary", old).stderr
