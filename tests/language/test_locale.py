"""The library runs inside other people's programs, under whatever locale they set."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from harness import PROGRAM, environment, write_study

HOST = """
import ctypes, locale, sys

locale.setlocale(locale.LC_ALL, "built_here")
assert locale.localeconv()["decimal_point"] == ","
library = ctypes.CDLL(sys.argv[1])
study, learner, error = ctypes.c_void_p(), ctypes.c_void_p(), ctypes.create_string_buffer(1024)
x, summary = ctypes.c_double(), (ctypes.c_double * 5)()
assert not library.alb_study_load(b"study.yaml", None, ctypes.byref(study), error), error.value
assert not library.alb_learner_new(study, None, ctypes.c_uint64(0), ctypes.byref(learner), error), error.value
assert not library.alb_learner_posterior(learner, b"slope", summary, error), error.value
assert not library.alb_learner_next(learner, ctypes.byref(x), None, None, error), error.value
print(x.value, summary[0], summary[1])
"""


@pytest.mark.heavy
@pytest.mark.skipif(
    not shutil.which("localedef") or not Path("/usr/share/i18n/locales/tr_TR").exists(), reason="needs locale sources"
)
def test_a_study_reads_the_same_in_turkish(tmp_path):
    # Turkish has a decimal comma, and its capital I is not the capital of i.
    subprocess.run(["localedef", "-i", "tr_TR", "-f", "ISO-8859-9", tmp_path / "built_here"], check=True)
    (tmp_path / "rows.csv").write_text("TIME\n0.25\n2.5\n")
    write_study(
        tmp_path,
        "inputs: rows.csv\ninference: exact\nmodels: {m: {slope: normal(0.5, 1.25), y: normal(slope*time, 1)}}",
    )
    printed = subprocess.check_output(
        [sys.executable, "-c", HOST, PROGRAM.with_name("libalbatross.so")],
        cwd=tmp_path,
        env=environment(LOCPATH=str(tmp_path)),
    )
    assert [float(word) for word in printed.split()] == pytest.approx([2.5, 0.5, 1.25])
