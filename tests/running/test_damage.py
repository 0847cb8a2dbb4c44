"""Bits that change on the disk. ALBATROSS_FLIPS says how many single bits to try."""

import hashlib
import json
import os
import random
import shutil
import warnings
from collections import Counter

import albatross as analysis
import h5py
import numpy as np
import pytest
import xarray as xr
from harness import albatross
from running.support import DAMAGED, DONE, assert_same_files, contents, history_of, opened, run, status_of


def offset_of(path, name, *index):
    with opened(path) as file:
        stored = file[name]
        return stored.id.get_offset() + int(np.ravel_multi_index(index, stored.shape)) * stored.dtype.itemsize


def flip(path, offset, bit=0):
    with open(path, "r+b") as stream:
        byte = os.pread(stream.fileno(), 1, offset)[0]
        os.pwrite(stream.fileno(), bytes([byte ^ 1 << bit]), offset)


def rows_of(result):
    return json.loads(result.stdout)


@pytest.fixture
def damaged(whole, out):
    """Experiment 3 of `adaptive` has a risk that is twice or half what it was, and 7 of `random` another candidate."""
    shutil.copy(whole, out)
    flip(out, offset_of(out, "risk", 0, 3, 4) + 6, bit=4)
    flip(out, offset_of(out, "candidate", 1, 7, 0))
    return out


def test_the_checksum_is_the_documented_sum(whole):
    def key(name):
        return int.from_bytes(hashlib.blake2b(name.encode(), digest_size=16).digest()[:8], "little") | 1

    one = xr.load_dataset(whole).sel(condition="random", experiment=5)
    total = key("random") * (256 * 5 + DONE)
    for name, variable in one.data_vars.items():
        if name in ("status", "settings", "definition", "candidate_count", "probe_x"):
            continue
        axes = [axis for axis in variable.dims if axis in ("input", "parameter")]
        labels = one[axes[0]].values if axes else [""]
        for (line, column), value in np.ndenumerate(variable.values.reshape(-1, len(labels))):
            if not (np.isnan(value) or (variable.dtype.kind == "i" and value == -1)):
                bits = int(np.float64(value).view(np.uint64)) ^ 0x7FF8000000000000
                total += key(f"{name}/{labels[column]}") * 0x9E3779B97F4A7C15**line * (bits ^ bits >> 32)
    assert contents(whole)["checksum"][12 + 5] == total % 2**64


def test_the_summary_counts_names_and_leaves_out(damaged, whole):
    result = albatross("summary", damaged, "--json")
    assert "2 damaged experiments" in result.stderr and "  adaptive: 3\n  random: 7\n" in result.stderr
    risks = xr.load_dataset(whole).risk.values[:, :, -1]
    for row, risk, lost in zip(rows_of(result), risks, [3, 7], strict=True):
        assert [row[key] for key in ("done", "failed", "pending", "damaged", "risk_n")] == [11, 0, 0, 1, 11]
        assert row["risk"] == pytest.approx(np.delete(risk, lost).mean(), rel=1e-12)
    assert albatross("summary", damaged).stdout.split()[:5] == ["condition", "done", "failed", "pending", "damaged"]


@pytest.mark.parametrize("name", ["risk", "status", "checksum", "x"])
def test_a_stretch_of_zeros_is_noticed_and_mended(line, whole, out, name):
    shutil.copy(whole, out)
    with opened(out) as file:
        offset, size = file[name].id.get_offset(), file[name].id.get_storage_size()
    with open(out, "r+b") as stream:
        os.pwrite(stream.fileno(), bytes(size // 2), offset)
    assert "warning" in albatross("summary", out).stderr
    assert "12 experiments to run" in run(line, out).stderr
    assert_same_files(out, whole)


def test_a_resume_computes_them_again(line, damaged, whole):
    partly = run(line, damaged, "--only", "random")
    assert "1 experiment to run" in partly.stderr and "damaged" in partly.stdout
    assert status_of(damaged)[0, 3] == DAMAGED and xr.load_dataset(damaged).risk[0, 3].isnull().all()
    result = run(line, damaged)
    assert "1 experiment to run" in result.stderr and result.stdout == albatross("summary", whole).stdout
    assert_same_files(damaged, whole)


def test_a_repeated_command_mends_the_file_in_place(line, out, whole):
    run(line, out)
    flip(out, offset_of(out, "y", 1, 11, 2))
    inode = out.stat().st_ino
    assert "1 experiment to run" in run(line, out).stderr
    assert_same_files(out, whole)
    assert out.stat().st_ino == inode


def test_a_merge_takes_the_intact_copy(damaged, whole, tmp_path):
    for name, parts in [("first.h5", [damaged, whole]), ("last.h5", [whole, damaged])]:
        assert f"{damaged}: 2 damaged" in albatross("merge", "-o", tmp_path / name, *parts).stderr
        assert_same_files(tmp_path / name, whole)
    albatross("merge", "-o", tmp_path / "alone.h5", damaged)
    assert "2 damaged" in albatross("summary", tmp_path / "alone.h5").stderr


@pytest.mark.parametrize("compressed", [False, True])
def test_python_warns_when_they_are_first_read(damaged, whole, compressed):
    if compressed:
        with h5py.File(damaged, "r+") as file:
            values, attributes = file["alb"][()], dict(file["alb"].attrs)
            del file["alb"]
            file.create_dataset("alb", data=values, compression="gzip").attrs.update(attributes)
    with warnings.catch_warnings(action="error"):
        results = analysis.open(damaged)
    with pytest.warns(UserWarning, match="2 damaged experiments .*: 3 of adaptive, 7 of random"):
        risk = results.risk.values
    lost = np.zeros((2, 12), bool)
    lost[[0, 1], [3, 7]] = True
    np.testing.assert_array_equal(results.status, np.where(lost, DAMAGED, DONE))
    np.testing.assert_array_equal(risk, np.where(lost[..., None], np.nan, xr.load_dataset(whole).risk))


def test_a_changed_text_is_noticed_and_a_merge_rescues_the_results(line, out, whole, tmp_path):
    shutil.copy(whole, out)
    flip(out, out.read_bytes().index(b"uniform(0, 1)\ntruths"))
    assert "damaged outside its results" in albatross("summary", out, "--csv").stderr
    with pytest.warns(UserWarning, match="damaged outside its results"):
        xr.testing.assert_equal(analysis.open(out), xr.load_dataset(whole))
    assert "damaged outside" in albatross("merge", "-o", tmp_path / "new.h5", out).stderr
    assert "damaged outside" in run(line, out).stderr
    for path in (out, tmp_path / "new.h5"):
        assert_same_files(path, whole)
        assert albatross("summary", path).stderr == "" and "note: copied from" in history_of(path)[-2]


def test_a_variable_that_a_user_adds_damages_nothing(whole, out):
    with h5py.File(shutil.copy(whole, out), "r+") as file:
        mine = file.create_dataset("mine", data=np.ones((2, 12)))
        for axis, name in zip(mine.dims, ["condition", "experiment"], strict=True):
            axis.attach_scale(file[name])
    with warnings.catch_warnings(action="ignore"):
        results = analysis.open(out)
    assert (results.status == DONE).all() and (results.mine == 1).all()


def python_outcome(path, original):
    with warnings.catch_warnings(record=True, action="always") as caught:
        try:
            with analysis.open(path) as results:
                results.load()
        except ValueError as error:
            assert str(path) in str(error)
            return "refused"
    if caught:
        assert str(path) in str(caught[0].message)
        return "warned"
    xr.testing.assert_identical(results, original)
    return "unchanged"


def summary_outcome(path, original):
    result = albatross("summary", path, "--json", status=None)
    assert result.returncode in (0, 2), result.stderr
    if result.stderr:
        assert str(path) in result.stderr
        return "refused" if result.returncode else "warned"
    assert (result.returncode, result.stdout) == (0, original)
    return "unchanged"


@pytest.mark.heavy
def test_no_flipped_bit_changes_anything_in_silence_or_crashes(whole, out):
    summary, results = albatross("summary", whole, "--json").stdout, analysis.open(whole).load()
    generator, outcomes = random.Random(1), Counter()
    shutil.copy(whole, out)
    for _ in range(int(os.environ.get("ALBATROSS_FLIPS", 40))):
        where = generator.randrange(out.stat().st_size), generator.randrange(8)
        flip(out, *where)
        try:
            outcomes[summary_outcome(out, summary), python_outcome(out, results)] += 1
        except Exception as error:
            error.add_note(f"with byte and bit {where} flipped")
            raise
        flip(out, *where)
    print(f"By summary and by Python: {dict(outcomes)}")
    assert outcomes["warned", "warned"] and outcomes["refused", "refused"]
