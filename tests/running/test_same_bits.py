"""An experiment is a function of the seed, its index and its condition, and of nothing else."""

import shutil
import subprocess

import numpy as np
import pytest
import xarray as xr
from harness import PROGRAM, command, environment, simulate, write_study
from running.support import DONE, LINE, assert_part_of, assert_same_files, history_of, run, status_of

# Each kind of posterior keeps its own state from one experiment to the next, which must not show.
MIXED = """\
experiments: 7
steps: 6
particles: 200
grid_points: 15
candidates: 11
rate_halvings: 2
inputs:
  x: uniform(-1, 1)
truths:
  bent: {a: "normal(0, 1)", b: "normal(0, 1)", y: "normal(a*x + b*x^2, 0.3)"}
  coin: {a: "normal(0, 2)", y: "bernoulli_logit(a*x^3)"}
models:
  line: {a: "normal(0, 1)", c: "normal(0, 1)", y: "normal(a*x + c, 0.3)"}
  wave: {a: "uniform(0, 3)", y: "normal(sin(a*x), 0.3)"}
  logit: {a: "uniform(-3, 3)", y: "bernoulli_logit(a*x)"}
  either: {one_of: [line, wave]}
  orders:
    nested:
      basis: legendre(x)
      max_order: 3
      order_prior: uniform
      coefficient_variance: 10
      noise_variance: inv_gamma(1, 0.025)
conditions:
  - {name: particles, truth: bent, model: line, design: [adaptive, random, predictive, robust]}
  - {name: exact, truth: bent, model: line, inference: exact, explore: 0.3, test_points: 20}
  - {name: refined, truth: bent, model: wave, refine: true, learning_rate: safebayes}
  - {name: grid, truth: coin, model: logit, inference: grid, repeats: false}
  - {name: members, truth: bent, model: either, design: discriminate}
  - {name: nested, truth: bent, model: orders, learning_rate: safebayes}
"""


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mixed")
    study = write_study(folder, MIXED)
    run(study, folder / "alone.h5")
    assert (status_of(folder / "alone.h5") == DONE).all()
    return study, folder / "alone.h5"


@pytest.mark.heavy
@pytest.mark.parametrize("ranks", [1, 2, 5])
def test_the_number_of_ranks(mixed, out, ranks):
    study, alone = mixed
    assert f"on {ranks} rank" in run(study, out, ranks=ranks).stderr
    assert_same_files(out, alone)


def test_a_worker_sends_whole_records(line, out, whole):
    run(line, out, ranks=2)
    assert_same_files(out, whole)


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("options", "sizes"),
    [
        (["--only", "grid", "--only", "particles-robust"], {"condition": 2, "experiment": 7}),
        (["--shard", "2/3"], {"condition": 9, "experiment": 2}),
        (["--experiments", "2"], {"experiment": 2}),
        (["--set", "record=[risk]"], {}),
        (["--set", "record=[posterior_rank, information_gain, selected]"], {}),
        (["--set", "record=[alb, regret, predictive_mean, learning_rate]"], {}),
    ],
    ids=str,
)
def test_a_part_of_the_study(mixed, tmp_path, options, sizes):
    study, alone = mixed
    part = simulate(study, tmp_path, *options)
    assert sizes.items() <= dict(part.sizes).items()
    assert_part_of(part, xr.load_dataset(alone))


@pytest.mark.heavy
def test_more_steps_leave_the_earlier_ones(mixed, tmp_path):
    study, alone = mixed
    shorter = simulate(study, tmp_path, "--set", "steps=3")
    assert_part_of(shorter.drop_vars(["alb", "predictive_mean"]), xr.load_dataset(alone))


def test_other_conditions_and_their_parameters(tmp_path, whole):
    wider = LINE.replace("models:", 'models:\n  level: {A0: "normal(0, 1)", y: "normal(A0, 1)"}')
    wider = wider.replace("  - design:", "  - model: level\n  - model: line\n    design:")
    results = simulate(wider, tmp_path)
    assert (results.sizes["condition"], results.sizes["parameter"]) == (3, 2)
    assert_part_of(xr.load_dataset(whole), results)


def test_no_two_experiments_share_a_stream(line, tmp_path):
    runs = [["--shard", "0/2"], ["--shard", "1/2"], ["--seed", "2"]]
    parts = [simulate(line, tmp_path, "--only", "random", "--experiments", 40, *options) for options in runs]
    draws = (
        xr.concat([part[["true_value", "x", "y"]] for part in parts], "experiment").isel(step=slice(1, None)).squeeze()
    )
    noise = (draws.y - draws.true_value * draws.x**2).round(12)
    for values in (draws.true_value, draws.x, noise):
        assert np.unique(values).size == values.size >= 80


def kernel_of(line):
    return line.partition("kernel ")[2].partition(":")[0]


@pytest.fixture
def best_kernel(whole):
    kernel = kernel_of(history_of(whole)[0])
    if kernel == "scalar":
        pytest.skip("this processor has only the plain kernel")
    return kernel


def test_a_resume_on_another_kernel_goes_on_and_says_so(line, out, whole, best_kernel):
    run(line, out, "--experiments", 5, env={"ALBATROSS_KERNEL": "scalar"})
    before = xr.load_dataset(out)
    assert f"results from the scalar kernel, and goes on with {best_kernel}" in run(line, out, "--quiet").stderr
    assert [kernel_of(entry) for entry in history_of(out)] == ["scalar", best_kernel]
    assert_part_of(before, xr.load_dataset(out))
    assert_part_of(xr.load_dataset(out).isel(experiment=slice(5, None)), xr.load_dataset(whole))


@pytest.mark.heavy
def test_ranks_agree_on_the_kernel_that_all_have(mixed, out, tmp_path, best_kernel):
    study, alone = mixed
    words = ["run", study, "-o", out]
    launch = [*command(*words, ranks=1), ":", "-n", "1", "env", "ALBATROSS_KERNEL=scalar", *command(*words)]
    subprocess.run(launch, env=environment(), stdin=subprocess.DEVNULL, capture_output=True, check=True, timeout=300)
    assert kernel_of(history_of(out)[0]) == "scalar"
    plain = simulate(study, tmp_path, name="plain.h5", env={"ALBATROSS_KERNEL": "scalar"})
    assert_same_files(out, tmp_path / "plain.h5")
    assert not plain.risk.equals(xr.load_dataset(alone).risk)


@pytest.mark.heavy
def test_only_the_vector_kernels_need_a_newer_processor(best_kernel):
    objects = list(PROGRAM.parent.rglob("*.c.o"))
    if not objects or not shutil.which("objdump"):
        pytest.skip("needs the build folder, and objdump")

    def uses_avx(path):
        return b"\tv" in subprocess.check_output(["objdump", "--disassemble", "--no-show-raw-insn", path])

    names = [path.parent.name for path in objects if uses_avx(path)]
    assert names and all("avx" in name for name in names), names
