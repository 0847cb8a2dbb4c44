"""Formulas against Python's own grammar and arithmetic."""

import math
import re

import pytest
from harness import simulate
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

VALUES = {"a": 1.75, "b": -0.6, "c": 3.0}
UNARY = {
    **{name: getattr(math, name) for name in ["exp", "log", "log1p", "log10", "sqrt", "sin", "cos", "tanh"]},
    "abs": abs,
    "sign": lambda z: (z > 0) - (z < 0),
    "logistic": lambda z: 1 / (1 + math.exp(-z)),
    "inv_logit": lambda z: 1 / (1 + math.exp(-z)),
    "Phi": lambda z: math.erfc(-z / math.sqrt(2)) / 2,
}
NAMES = {**VALUES, **UNARY, "pi": math.pi, "min": min, "max": max}


def spelt(template, python=None):
    """Puts pairs of a study's text and Python's text into a template."""
    return lambda parts: (
        template.format(*(part[0] for part in parts)),
        (python or template).format(*(part[1] for part in parts)),
    )


def combine(inner):
    # Operators are written with no brackets, so that each language's own precedence decides.
    one, two = st.tuples(inner), st.tuples(inner, inner)
    three = st.tuples(inner, inner, inner)
    return st.one_of(
        st.tuples(two, st.sampled_from(["+", " - ", "*", " / ", "**"])).map(lambda t: spelt("{}" + t[1] + "{}")(t[0])),
        two.map(spelt("{}^{}", "{}**{}")),
        st.tuples(two, st.sampled_from(["<", "<=", ">", ">=", "==", "!="])).map(
            lambda t: spelt("({} " + t[1] + " {})", "float({} " + t[1] + " {})")(t[0])
        ),
        one.map(spelt("-{}")),
        one.map(spelt("({})")),
        st.tuples(one, st.sampled_from(sorted(UNARY))).map(lambda t: spelt(t[1] + "({})")(t[0])),
        two.map(spelt("min({}, {})")),
        three.map(spelt("max({},{},{})")),
        three.map(spelt("if({}, {}, {})", "({1} if {0} else {2})")),
    )


leaves = st.sampled_from([*VALUES, *VALUES, "pi", "0.0", "1.", "2.0", ".25", "1e-1", "1_0.5"]).map(lambda t: (t, t))
formulas = st.recursive(leaves, combine, max_leaves=10)


def python_value(text):
    """None where Python finds no real value."""
    try:
        value = eval(text, {"__builtins__": {"float": float}}, NAMES)
    except (ArithmeticError, ValueError, TypeError):
        return None
    return None if isinstance(value, complex) or not math.isfinite(value) else value


def has_complex_part(text):
    """Python takes (-1)**0.5 to be complex, and abs makes it real again."""
    return "abs" in text and "**" in text or bool(re.search(r"\*\*.*( if |==|!=)|(==|!=| if ).*\*\*", text))


@settings(max_examples=10, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(st.lists(formulas, min_size=60, max_size=60))
def test_formulas_agree_with_python(tmp_path, pairs):
    cases = [(text, python_value(python)) for text, python in pairs if not has_complex_part(python)]
    cases = [(text, value) for text, value in cases if value is not None]
    lines = [f"    {name}: choice({value})" for name, value in VALUES.items()]
    # Adding 0*a makes even a constant a formula of the parameters, and so reported.
    lines += [f"    f{i}: '({text}) + 0*a'" for i, (text, _) in enumerate(cases)]
    study = "\n".join(
        [
            "experiments: 1\nsteps: 1\nrecord: []\ndesign: random\ninference: exact\ninputs: {x: uniform(0, 1)}",
            "models: {flat: {level: normal(0, 1), y: normal(level, 1)}}\ntruths:\n  formulas:",
            *lines,
            "    y: normal(0, 1)",
        ]
    )
    values = simulate(study, tmp_path).true_value.squeeze(["condition", "experiment"])
    for i, (text, expected) in enumerate(cases):
        assert float(values.sel(parameter=f"f{i}")) == pytest.approx(expected, rel=1e-9, abs=1e-12), text


def test_a_response_may_use_inputs_definitions_and_an_invalid_branch(tmp_path):
    results = simulate(
        """
        experiments: 1
        steps: 4
        design: fixed
        record: []
        inputs: {x: choice(−2, 4), z: grid(0, 1, 2)}
        truths:
          exact:
            scale: 2^-1
            root: sqrt(x)
            y: normal(if(x > 0, root, -x^2) + scale*z, 0)
        models: {flat: {level: normal(0, 9), y: normal(level, 1)}}
        """,
        tmp_path,
    )
    assert results.y.values[0, 0, 1:].tolist() == [-4, -3.5, 2, 2.5]
