import shutil

import numpy as np
import pytest
import xarray as xr
from harness import albatross, write_study
from running.support import (
    LINE,
    PENDING,
    assert_finished_rows_match,
    assert_same_files,
    files_in,
    history_of,
    run,
    status_of,
)


@pytest.fixture(scope="module")
def shards(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shards")
    study = write_study(folder, LINE)
    for index in range(3):
        run(study, folder / f"{index}.h5", "--shard", f"{index}/3")
    return [folder / f"{index}.h5" for index in range(3)]


def merge(output, *parts, **keywords):
    return albatross("merge", "-o", output, *parts, **keywords)


def test_shards_join_to_the_whole(shards, out, whole):
    result = merge(out, *reversed(shards))
    assert_same_files(out, whole)
    assert (result.stdout, result.stderr) == (albatross("summary", whole).stdout, "")
    assert [entry.split(": albatross ")[1].split()[0] for entry in history_of(out)] == ["run", "run", "run", "merge"]


def test_parts_may_overlap_and_differ_in_size(shards, line, out, whole, tmp_path):
    run(line, tmp_path / "few.h5", "--experiments", 5)
    run(line, tmp_path / "one.h5", "--only", "random")
    run(line, tmp_path / "none.h5", "--shard", "20/21")
    merge(out, tmp_path / "none.h5", tmp_path / "few.h5", shards[1], tmp_path / "one.h5", *shards)
    assert_same_files(out, whole)


def test_a_gap_is_pending_and_a_run_fills_it(shards, line, out, whole):
    assert "8 of 24 experiments are still pending" in merge(out, shards[0], shards[2]).stderr
    finished = assert_finished_rows_match(out, whole)
    np.testing.assert_array_equal(finished, [np.arange(12) % 3 != 1] * 2)
    gap = xr.load_dataset(out).isel(experiment=slice(1, None, 3))
    assert gap.risk.isnull().all() and gap.true_value.isnull().all() and (gap.candidate == -1).all()
    assert "8 experiments to run" in run(line, out).stderr
    assert_same_files(out, whole)


def test_what_the_output_held_is_kept(shards, out, whole):
    shutil.copy(shards[0], out)
    merge(out, shards[1])
    assert np.count_nonzero(status_of(out) == PENDING) == 8
    merge(out, out, shards[2])
    assert_same_files(out, whole)


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("seed: 2\n" + LINE, "seed is 2 in this part, but 1 in the earlier ones"),
        (LINE.replace("a*x, 1", "a*x, 2"), "condition adaptive: model.y is"),
        (LINE.replace("design: [adaptive, random]", "name: other"), "no condition in common"),
    ],
    ids=["seed", "model", "conditions"],
)
def test_a_part_of_another_study_is_refused(shards, out, tmp_path, text, named):
    run(write_study(tmp_path, text), tmp_path / "other.h5", "--shard", "1/3")
    message = merge(out, shards[0], tmp_path / "other.h5", status=2).stderr
    assert "other.h5: is not from the same study as" in message and named in message
    assert files_in(tmp_path) == ["other.h5", "study.yaml"]


def test_tables_are_kept_through_an_extension_and_a_merge(tmp_path, out):
    study = write_study(tmp_path, LINE.replace("\n  x: uniform(0, 1)", " rows.csv"))
    first, second, third = "x\n0.1\n0.5\n", "x\n0.10\n0.50\n", "x,note\n0.1,low\n0.5,high\n"
    for text, part, experiments in [(first, "0", 2), (second, "0", 4), (third, "1", 2), (first, "1", 4)]:
        (tmp_path / "rows.csv").write_text(text)
        run(study, tmp_path / f"{part}.h5", "--shard", f"{part}/2", "--experiments", experiments)
    albatross("merge", "-o", out, tmp_path / "0.h5", tmp_path / "1.h5")
    tables = {key: value for key, value in xr.load_dataset(out).attrs.items() if key.startswith("table")}
    assert sorted(tables.values()) == sorted([first, second, third, *3 * ["rows.csv"]])


def test_a_bad_part_leaves_the_output_alone(shards, out, tmp_path):
    shutil.copy(shards[0], out)
    (tmp_path / "cut.h5").write_bytes(shards[2].read_bytes()[:-100])
    for part, cause in [("cut.h5", "truncated"), ("absent.h5", "No such file")]:
        message = merge(out, shards[1], tmp_path / part, status=2).stderr
        assert part in message and cause in message
    assert out.read_bytes() == shards[0].read_bytes()


def test_a_foreign_output_is_not_replaced(shards, out):
    out.write_text("my notes")
    assert "not a results file" in merge(out, *shards, status=2).stderr
    assert out.read_text() == "my notes"
