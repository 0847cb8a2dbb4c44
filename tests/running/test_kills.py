"""SIGKILL at random moments. ALBATROSS_KILLS says how many; by default each victim meets each phase about once."""

import itertools
import os
import random
import shutil
import time
from collections import Counter
from contextlib import suppress

import numpy as np
import psutil
import pytest
from harness import albatross, write_study
from running.support import (
    LINE,
    Job,
    assert_finished_rows_match,
    assert_same_files,
    files_in,
    run,
    status_of,
    wait_for,
)

pytestmark = pytest.mark.heavy

STUDY = (
    LINE.replace("experiments: 12", "experiments: 240").replace("steps: 4", "steps: 100").replace("exact", "particles")
) + "particles: 100\ncandidates: 5\n"
RANKS = 3
VICTIMS = ["master", "worker", "mpirun"]
KINDS = [*itertools.product(["creation", "run", "commit", "extension"], VICTIMS), ("merge", "master")]
# In seconds: how long after a phase begins the kill may come. A window shrinks whenever a kill comes too late.
WINDOWS = {"creation": 0.02, "run": 0.4, "commit": 0.01, "extension": 0.04, "merge": 0.05}


class Storm:
    def __init__(self, folder):
        self.folder, self.random, self.windows = folder, random.Random(1), dict(WINDOWS)
        self.study = write_study(folder, STUDY)
        self.reference, self.smaller = folder / "reference.h5", folder / "smaller.h5"
        self.shards = [folder / "even.h5", folder / "odd.h5"]
        self.output, self.partial = folder / "out.h5", folder / "out.h5.partial"
        run(self.study, self.reference)
        run(self.study, self.smaller, "--experiments", 150)
        for index, shard in enumerate(self.shards):
            run(self.study, shard, "--shard", f"{index}/2")

    def saved(self):
        return np.count_nonzero(status_of(self.output)) if self.output.exists() else 0

    def is_in(self, phase):
        if phase in ("run", "commit"):
            return self.output.exists() and not status_of(self.output).all()
        return self.partial.exists()

    def strike(self, job, phase, victim):
        """How many experiments were saved at the kill, or None if the phase was over first."""
        mark = self.output if phase in ("run", "commit") else self.partial
        wait_for(lambda: job.has_ended() or (job.find_ranks() and mark.exists()), phase, pause=0.001)
        with suppress(psutil.NoSuchProcess, KeyError):
            master = job.ranks[0]
            if phase == "commit":
                # Commits are a second apart, so one falls due as the master wakes.
                wait_for(lambda: job.has_ended() or self.saved(), "the first commit", pause=0.005)
                time.sleep(self.random.uniform(0, 10 * self.windows[phase]))
                master.suspend()
                time.sleep(1)
                master.resume()
            time.sleep(self.random.uniform(0, self.windows[phase]))
            # Held still, so that we know where the kill finds it.
            master.suspend()
            saved = self.saved() if self.is_in(phase) else None
            if saved is not None:
                {"master": master, "worker": job.ranks.get(RANKS - 1), "mpirun": job.launcher}[victim].kill()
            if saved is None or victim != "master":
                master.resume()
            return saved
        return None

    def attempt(self, phase, victim):
        self.output.unlink(missing_ok=True)
        if phase in ("extension", "merge"):
            shutil.copy(self.smaller, self.output)
        words, ranks = (["merge", *self.shards], None) if phase == "merge" else (["run", self.study], RANKS)
        with Job(self.folder, *words, "-o", self.output, ranks=ranks) as job:
            saved = self.strike(job, phase, victim)
            status = job.wait()
        if saved is None:
            self.windows[phase] *= 0.7
            return False

        assert status != 0 and self.saved() >= saved
        if self.output.exists():
            assert_finished_rows_match(self.output, self.reference)
        assert "damaged experiment" not in albatross(*words, "-o", self.output, ranks=ranks).stderr
        assert_same_files(self.output, self.reference)
        assert [name for name in files_in(self.folder) if name.startswith("out")] == ["out.h5"]
        return True


def test_every_kill_resumes_to_the_same_bits(tmp_path):
    storm, kills = Storm(tmp_path), int(os.environ.get("ALBATROSS_KILLS", len(KINDS)))
    landed = Counter()
    for phase, victim in itertools.islice(itertools.cycle(KINDS), kills):
        assert any(storm.attempt(phase, victim) for _ in range(30)), f"no kill of the {victim} came during {phase}"
        landed[phase] += 1
    print(f"{kills} kills: {dict(landed)}")


@pytest.mark.parametrize("ranks", [1, 2])
def test_ranks_do_not_outlive_a_killed_mpirun(endless, out, ranks):
    with Job(out.parent, "run", endless, "-o", out, ranks=ranks) as job:
        job.wait_until_saved(out)
        job.launcher.kill()
        job.wait()
    assert 0 < np.count_nonzero(status_of(out)) < 20000
