"""Trial files as experiment software saves them, and the options of fit that read them."""

import csv
import io
import json

import pytest
from fitting import one_model, refusal, report_of, run_fit
from hypothesis import given, settings
from hypothesis import strategies as st

LAB = one_model("t: uniform(0, 4)", "y: bernoulli_logit(x - t)")
CLEAN = "x,y\n1,0\n2,1\n3,1\n"
GROUP = "subject,phase,x,key\n1,practice,4,left\n1,main,1,left\n2,main,3,left\n1,main,2,right\n1,main,3,right\n"
KEYS = ["--column", "y=key", "--code", "left=0", "--code", "right=1"]

# The file, the options that read it, what is then counted, and the option that is suggested without them.
FILES = {
    "builder": (
        "stairs.level,key resp.corr,intro.rt,\n,,2.5,\n1,0,,\n2,1,,\n3,1,,\n",
        ["--column", "x=stairs.level", "--column", "y=Key Resp.corr", "--skip-missing"],
        "--skip-missing left out 1 of 4 rows, the first on line 2",
        "--column x=HEADER",
    ),
    "browser": (
        '"x","y"\n"1","false"\n"2","null"\n"2","true"\n"3","true"\n',
        ["--skip-missing"],
        "1 of 4 rows, the first on line 3",
        "--skip-missing",
    ),
    "write.csv": ('"","x","y"\n"1",1,0\n"2",2,1\n"3",NA,1\n"4",3,1\n', ["--skip-missing"], "1 of 4", "--skip-missing"),
    "group": (
        GROUP,
        [*KEYS, "--where", "phase=main", "--where", "subject=1"],
        "--where left out 2 of 5 rows, which had 'practice', '2'",
        "--column y=",
    ),
    "words": ("x,y\n1,no\n2,yes\n3,Yes\n", ["--code", "no=0", "--code", "yes=1"], "", "--code"),
    "one and two": ("x,y\n1,1\n2,2\n3,2.0\n", ["--code", "1=0", "--code", "2=1"], "", None),
    "no answer is wrong": ("x,y\n,\x20\n1,\n2,1\n,1\n3,1\n", ["--code", "=0", "--skip-missing"], "1 of 4", None),
    "preamble": ("A\tB\n1\t1\nx\ty\n1\t0\n2\t1\n3\t1\n", ["--lines", "3-"], "--lines left out 2 lines", "--lines 3-"),
    "footer": (CLEAN + "\nextraInfo\nparticipant,7", ["--lines", "1-4"], "left out 2 lines", "--lines 1-4"),
    "wide footer": (CLEAN + ",\nn,mean,sd\n", ["--lines", "1-4"], "left out 1 line\n", "--lines 1-4"),
    "pandas": (
        "block,x,y\n1.0,1,0\n2.0,2,1\n,0,0\n3.0,0,0\n1.0,3,1\n",
        ["--where=block=1", "--where=block=2"],
        "2 of 5",
        None,
    ),
    "row names": ('"x"\t"y"\t"note"\n"1"\t1\t0\t\n"2"\t2\t1\t\n"3"\t3\t1\t\n', [], "", None),
    "row names in full": ('"x"\t"y"\n"4"\t1\t0\n"a"\t2\t1\n"9"\t3\t1\n', [], "", None),
    "row names and no notes": ('"x","y","note"\n"1",1,0,""\n"2",2,1,""\n"3",3,1,""\n', [], "", None),
    "all quoted": ('"rt","x","y","note"\n"5","1","0",,\n"6","2","1","",\n"7","3","1","a",\n', [], "", None),
    "trailing comma": ("x,y\n1,0,\n2,1,\n3,1,\n", [], "", None),
    "counted trials": ("trial,x,y,rt\n1,1,0,5,\n2,2,1,5,\n3,3,1,5,\n", [], "", None),
}


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return report_of(tmp_path_factory.mktemp("clean"), LAB, CLEAN)


@pytest.mark.parametrize("name", FILES)
def test_a_saved_file_gives_what_the_clean_one_does(name, clean, tmp_path):
    data, options, counted, suggested = FILES[name]
    result = run_fit(tmp_path, LAB, data, "--json", *options)
    assert json.loads(result.stdout) == clean
    assert clean["posterior"]["t"]["mean"] == pytest.approx(1.534, abs=5e-4)
    assert counted in result.stderr if counted else result.stderr == ""
    if suggested:
        assert suggested in refusal(tmp_path, LAB, data)


def test_row_names_that_could_be_data_are_refused(tmp_path):
    assert "may be R's row name" in refusal(tmp_path, LAB, "x\ty\tnote\n1\t1\t0\t\n2\t0\t1\t\n")
    subset = "x,y,note\n" + "".join(f"{name},1,0,\n" for name in (3, 4, 7, 8, 12, 15))
    assert "may be R's row name" in refusal(tmp_path, LAB, subset)
    assert report_of(tmp_path, LAB, subset.replace("12,", "2,"))["observations"] == 6


def test_columns_that_spaces_separate_are_named_as_the_cause(tmp_path):
    assert "save the file with commas or tabs" in refusal(tmp_path, LAB, '"x" "y"\n"1" 1 0\n')


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--column", "y"], "--column: expected NAME=HEADER"),
        (["--column", "key=x"], "'key' is neither y nor an input"),
        (["--column", "y=kye"], "no column 'kye'; is it the column 'key'?"),
        (["--column", "y=key", "--column", "Y=x"], "given twice"),
        ([*KEYS, "--code", "1=up"], "'up' is not a number"),
        ([*KEYS, "--where", "phaze=main"], "is it the column 'phase'?"),
        ([*KEYS, "--by", "person"], "no column 'person'"),
        ([*KEYS, "--lines", "0-3"], "lines count from 1"),
        ([*KEYS, "--lines", "3-2"], "lines count from 1"),
        ([*KEYS, "--lines", "30-"], "nothing in the lines"),
        ([*KEYS, "--lines", "2-"], "no column 'key'"),
        ([*KEYS[:4]], "data.csv:5: row 4, column 'key': 'right' is not a number; --code"),
        ([*KEYS, "--given", "x=1"], "--given: 'x' is not among"),
    ],
)
def test_a_wrong_option_is_named(options, message, tmp_path):
    assert message in refusal(tmp_path, LAB, GROUP, *options)


def test_each_group_is_fitted_as_it_would_be_alone(tmp_path):
    options = [*KEYS, "--where", "phase=main", "--set", "inference=particles", "--set", "particles=200"]
    reports = report_of(tmp_path, LAB, GROUP, *options, "--by", "subject")
    assert [report.pop("group") for report in reports] == ["1", "2"]
    assert reports == [report_of(tmp_path, LAB, GROUP, *options, "--where", f"subject={s}") for s in (1, 2)]
    assert run_fit(tmp_path, LAB, GROUP, *options, "--by", "subject").stdout.count("group: ") == 2


def test_one_group_s_mistake_prints_no_report(tmp_path):
    assert "data.csv:3: data row 2: y is 2" in refusal(tmp_path, LAB, "who,x,y\na,1,0\nb,1,2\n", "--by", "who")
    assert "names no group" in refusal(tmp_path, LAB, "who,x,y\na,1,0\n,1,1\n", "--by", "who")


def test_a_group_s_name_stays_text(tmp_path):
    data = b'who,x,y\n007,1,0\n"=a,""b""",1,0\nM\xfcller,1,1\n'
    reports = report_of(tmp_path, LAB, data, "--by", "who", "--draws", tmp_path / "draws.csv")
    assert [report["group"] for report in reports] == ["007", '=a,"b"', r"M\xFCller"]
    with open(tmp_path / "draws.csv", encoding="latin-1") as file:
        assert {row["group"] for row in csv.DictReader(file)} == {"007", '\'=a,"b"', "Müller"}


@pytest.mark.parametrize(
    ("options", "warning"),
    [
        ([], "more than one subject are fitted as one; --by subject"),
        (["--where", "phase=Main"], "data.csv:3: --where left out this row only because its letter case differs"),
        (["--where", "subject=3"], "no row is left"),
    ],
)
def test_a_doubtful_choice_of_rows_is_pointed_out(options, warning, tmp_path):
    assert warning in run_fit(tmp_path, LAB, GROUP, *KEYS, *options).stderr


def test_a_column_that_a_constant_hides_is_pointed_out(tmp_path):
    study = one_model("n: 90", "p: beta(2, 2)", "y: binomial(n, p^x)")
    assert run_fit(tmp_path, study, "x,N,y\n1,90,40\n1,90,50\n").stderr == ""
    assert (
        "data.csv:3: the column 'N' has 60, but is ignored"
        in run_fit(tmp_path, study, "x,N,y\n1,90,40\n1,60,50\n").stderr
    )


@pytest.mark.parametrize("inference", ["grid", "particles"])
@pytest.mark.parametrize(
    ("prior", "y", "end"),
    [
        ("uniform(0, 20)", -3, "lower end of its prior, 0"),
        ("uniform(0, 20)", 20.5, "upper end of its prior, 20"),
        ("loguniform(1, 10)", 14, "upper end of its prior, 10"),
        ("truncated(normal(0, 9), -5, 5)", -7, "lower end of its prior, -5"),
        ("grid(0, 20, 21)", 22, "upper end of its prior, 20"),
        ("grid(0, 20, 21)", 17, None),
        ("choice(0, 9)", 9, None),
        ("uniform(0, 30)", 3, None),
        ("uniform(0, 1)", 0, None),
    ],
)
def test_a_posterior_piled_against_its_prior_s_end_is_pointed_out(prior, y, end, inference, tmp_path):
    study = one_model(f"b: {prior}", "y: normal(b*x, 1)", settings=f"inference: {inference}")
    shown = run_fit(tmp_path, study, f"x,y\n1,{y}\n").stderr
    assert f"study.yaml:6: the posterior of b is piled against the {end};" in shown if end else shown == ""


CELLS = st.tuples(
    st.sampled_from(["a", "b", 'c,"d"']), st.sampled_from(["0", "3", "", "NA"]), st.sampled_from(["0", "1", "null"])
)


@settings(max_examples=15, deadline=None, derandomize=True, database=None)
@given(st.lists(CELLS, max_size=8), st.sampled_from(",;\t"), st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]))
def test_every_row_is_used_or_counted(tmp_path_factory, rows, delimiter, quoting):
    text, folder = io.StringIO(), tmp_path_factory.mktemp("rows")
    csv.writer(text, delimiter=delimiter, quoting=quoting).writerows([("who", "x", "y"), *rows])
    result = run_fit(folder, LAB, text.getvalue(), "--json", "--skip-missing", "--where=who=a", '--where=who=c,"d"')
    wanted = [(x, y) for who, x, y in rows if who != "b"]
    kept = [(x, y) for x, y in wanted if x.isdigit() and y.isdigit()]
    assert json.loads(result.stdout) == report_of(folder, LAB, "x,y\n" + "".join(f"{x},{y}\n" for x, y in kept))
    for option, count in [("--where", len(rows) - len(wanted)), ("--skip-missing", len(wanted) - len(kept))]:
        assert (f"{option} left out {count} of {len(rows)} " in result.stderr) == (count > 0)
