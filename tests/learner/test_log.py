"""A learner's log: nothing is lost, and a session that is started again carries on as if it had never stopped."""

import os
import pickle
import random
import shutil
import signal
import subprocess
import sys
import time
import warnings

import pandas as pd
import pytest
from albatross import Learner
from fitting import report_of
from harness import ROOT, write_study

# An interpreter cannot load a library that was built with the sanitizers.
pytestmark = pytest.mark.heavy

STUDY = """
    seed: 3
    steps: 12
    particles: 200
    focus: t
    inputs:
      x: uniform(-3, 3)
    models:
      model:
        t: normal(0, 1)
        s: lognormal(0, 0.5)
        y: bernoulli_logit(s*(x - t))
    conditions:
      - {name: adaptive}
      - {name: refined, refine: true, explore: 0.3}
      - {name: stairs, design: staircase}
      - {name: bank, design: random, repeats: false, candidates: bank.csv}
"""
CONDITIONS = ["adaptive", "refined", "stairs", "bank"]
STORED = ROOT / "tests" / "fit" / "stored"


@pytest.fixture
def study(tmp_path):
    (tmp_path / "bank.csv").write_text("x\n" + "-1\n0\n0\n1\n" * 3)
    return write_study(tmp_path, STUDY)


@pytest.fixture
def log(tmp_path):
    return tmp_path / "p07.csv"


def answer(learner, trials=100):
    """A participant whose answers depend on nothing but the trial's number and its input."""
    while len(learner.trials) < trials and (x := learner.next()) is not None:
        learner.observe(x, random.Random(len(learner.trials)).gauss(0, 1) < x["x"])
    return learner


def state(learner):
    return learner.trials, learner.posterior(), learner.estimate, learner.next(), learner.candidate


def test_the_log_is_a_table_of_the_trials_that_fit_reads(study, log, tmp_path):
    learner = answer(Learner(study, "refined", 7, log=log), 9)
    table = pd.read_csv(log, converters={"x": float})
    assert list(table) == ["trial", "participant", "x", "y", "candidate", "study"]
    assert table.trial.tolist() == list(range(1, 10)) and set(table.participant) == {7}
    trials = [
        {**trial, "candidate": -1 if trial["candidate"] is None else trial["candidate"]} for trial in learner.trials
    ]
    assert table[["x", "y", "candidate"]].to_dict("records") == trials
    report = report_of(tmp_path, STUDY, log.read_text(), "--condition=refined", "--experiment=7")
    assert (report["next"], report["estimate"]) == (learner.next(), learner.estimate)


@pytest.mark.parametrize("condition", CONDITIONS)
def test_undo_leaves_no_trace(condition, study, log):
    learner = answer(Learner(study, condition, log=log), 5)
    before, text = state(learner), log.read_text()
    answer(learner, 7)
    learner.undo(), learner.undo()
    assert (state(learner), log.read_text()) == (before, text)
    assert state(answer(learner)) == state(answer(Learner(study, condition)))
    while learner.trials:
        learner.undo()
    with pytest.raises(ValueError, match="no trial to take back"):
        learner.undo()
    assert log.read_text() == text.splitlines(keepends=True)[0]


@pytest.mark.parametrize("condition", CONDITIONS)
def test_a_log_cut_at_any_byte_carries_on_to_the_same_end(condition, study, log):
    end = state(answer(Learner(study, condition, 7, log=log)))
    whole = log.read_bytes()
    line_ends = {i + step for i, byte in enumerate(whole) if byte == ord("\n") for step in (0, 1)}
    for size in [0, 3, whole.index(b"\n"), *random.Random(1).sample(range(len(whole)), 12), len(whole) - 1]:
        log.write_bytes(whole[:size] + b"\0" * (size % 2 == 1 and size not in line_ends) * 40)
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            learner = Learner(study, condition, 7, log=log)
        assert ["was cut short" in str(w.message) for w in caught] == [True] * (size not in line_ends | {0})
        assert len(learner.trials) == max(whole[: size + 1].count(b"\n") - 1, 0)
        assert (state(answer(learner)), log.read_bytes()) == (end, whole)


def kill_sessions(study, count):
    """Run as a program of its own, since a process that forks should have no other threads."""
    chance, cut_short = random.Random(1), 0
    for participant in range(count):
        condition, calm, log = CONDITIONS[participant % 4], f"calm{participant}.csv", f"killed{participant}.csv"
        start = time.perf_counter()
        end = state(answer(Learner(study, condition, participant, log=calm)))
        seconds = time.perf_counter() - start
        if (child := os.fork()) == 0:
            answer(Learner(study, condition, participant, log=log))
            os._exit(0)
        # On a busy machine the child may not even start within that time, so some kills wait for its log.
        deadline = time.monotonic() + 10 * (participant % 3 > 0)
        while not os.path.exists(log) and time.monotonic() < deadline:
            time.sleep(1e-4)
        time.sleep(chance.random() * seconds)
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
        learner = Learner(study, condition, participant, log=log)
        cut_short += 0 < len(learner.trials) < len(end[0])
        assert state(answer(learner)) == end
        with open(calm) as first, open(log) as second:
            assert first.read() == second.read()
    print(cut_short)


def test_sessions_that_are_killed_end_as_undisturbed_ones_do(study, tmp_path):
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join([str(ROOT / "analysis" / "src"), str(ROOT / "tests")])}
    command = [
        sys.executable,
        "-W",
        "ignore",
        __file__,
        study,
        "200" if os.environ.get("ALBATROSS_FULL_SIZE") == "1" else "24",
    ]
    result = subprocess.run(command, cwd=tmp_path, env=environment, stdout=subprocess.PIPE, check=True)
    assert int(result.stdout) > 0, "no kill came between a session's first trial and its last"


def test_trials_that_are_observed_again_use_up_the_same_equal_rows(study):
    for participant in range(20):
        first, second = answer(Learner(study, "bank", participant), 6), Learner(study, "bank", participant)
        for trial in first.trials:
            second.observe({"x": trial["x"]}, trial["y"])
        assert second.trials == first.trials
        assert sorted(trial["candidate"] for trial in answer(second).trials) == list(range(12))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["adaptive", 8], "p07.csv:2: this is the log of participant 7, not of 8"),
        (["refined", 7], "p07.csv:2: this is the log of another study"),
        (["adaptive", 7, {"seed": 4}], "another study"),
        (["adaptive", 7, {"model.t": 1, "focus": "s"}], "another study"),
    ],
)
def test_another_s_log_is_refused_and_left_alone(arguments, message, study, log):
    answer(Learner(study, "adaptive", 7, log=log), 2)
    text = log.read_text()
    with pytest.raises(ValueError, match=message):
        Learner(study, *arguments, log=log)
    assert log.read_text() == text


@pytest.mark.parametrize("text", ["x,y\n1,0\n", "a note", "a note\nof two lines", STUDY])
def test_a_file_that_is_no_log_is_refused_and_left_alone(text, study, log):
    log.write_text(text)
    with pytest.raises(ValueError, match="not a log of this study"):
        Learner(study, "adaptive", log=log)
    assert log.read_text() == text


def test_a_session_may_be_made_longer_and_its_study_given_a_truth(study, log, tmp_path):
    answer(Learner(study, "adaptive", log=log))
    write_study(tmp_path, STUDY + "    record: [x]\n    truths: {coin: {t: 1, y: bernoulli(0.5)}}\n")
    assert len(answer(Learner(study, "adaptive", settings={"steps": 15}, log=log)).trials) == 15


def test_a_log_that_a_spreadsheet_saved_is_carried_on_and_kept(study, log):
    before = state(answer(Learner(study, "stairs", log=log), 5))
    text = log.read_text()
    table = pd.read_csv(log, converters={"x": float}).assign(note="blinked")
    table[::-1].to_csv(log, index=False)
    with pytest.raises(ValueError, match="p07.csv:3: trial 4 is out of order"):
        Learner(study, "stairs", log=log)
    table.to_csv(log, sep=";", decimal=",", index=False, encoding="utf-8-sig", lineterminator="\r\n")
    saved = log.read_bytes()
    with pytest.warns(UserWarning, match="p07.csv.1.bak"):
        assert state(Learner(study, "stairs", log=log)) == before
    assert (log.read_text(), log.with_suffix(".csv.1.bak").read_bytes()) == (text, saved)


def test_a_trial_that_cannot_be_written_does_not_count(study, log, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    learner = answer(Learner(study, "adaptive", log=log), 3)
    before, text = state(learner), log.read_text()
    with monkeypatch.context() as patch, pytest.raises(OSError, match=r"No space.*p07\.csv"):
        patch.setattr(os, "fsync", full)
        learner.observe(learner.next(), 1)
    assert (state(learner), log.read_text()) == (before, text)
    assert state(answer(learner)) == state(Learner(study, "adaptive", log=log))


def test_two_learners_never_mix_their_trials(study, log):
    first = answer(Learner(study, "adaptive", log=log), 2)
    second = answer(Learner(study, "adaptive", log=log), 3)
    for change in [first.undo, lambda: first.observe({"x": 0}, 1)]:
        with pytest.raises(OSError, match="something else has changed the log"):
            change()
    assert len(first.trials) == 2 and Learner(study, "adaptive", log=log).trials == second.trials


def test_an_input_may_have_the_name_of_one_of_the_log_s_columns(log):
    names = ["trial", "participant", "candidate", "study"]
    model = {"b": "normal(0, 1)", "y": f"normal(b*({' + '.join(names)}), 1)"}
    study = {"inputs": dict.fromkeys(names, "choice(1, 9)"), "models": {"m": model}}
    learner = Learner(study, participant=2**63 + 1, log=log)
    learner.observe(dict(zip(names, range(1, 5), strict=True)), 3)
    assert Learner(study, participant=2**63 + 1, log=log).trials == learner.trials
    with pytest.raises(ValueError, match="log of participant"):
        Learner(study, participant=2**63, log=log)


def test_a_stored_log_and_a_stored_pickle_still_open(log):
    """Never write these files anew: they stand for what users have kept."""
    shutil.copy(STORED / "log-1.csv", log)
    for learner in [
        Learner(STORED / "study.yaml", participant=7, log=log),
        pickle.loads((STORED / "learner-1.pickle").read_bytes()),
    ]:
        assert [(trial["x"], trial["y"]) for trial in learner.trials] == [(2, 1.5), (2, 2.5), (0.25, -1)]
        assert learner.posterior()["b"].mean == pytest.approx((3 + 5 - 0.25) / (1 + 4 + 4 + 1 / 16))
    assert log.read_bytes() == (STORED / "log-1.csv").read_bytes()


if __name__ == "__main__":
    kill_sessions(sys.argv[1], int(sys.argv[2]))
