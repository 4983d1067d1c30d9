import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from audit.errors import InputError
from tests.checks.explained import normals, only, public, split, twins
from tests.helpers import codes, table

RIGHT = {"ranking": ["a", "colour"], "direction": {"a": "up", "b": "up"}, "irrelevant": ["noise"]}


def outcomes(check):
    return {(x["kind"], x["name"]): x["outcome"] for x in check.result["expectations"]}


def linear(formula, rows=2000, seed=0, **made):
    frame = normals(rows, ["a", "b", "c", "u", "e"], seed)
    for name, expression in made.items():
        frame = frame.eval(f"{name} = {expression}")
    return split(frame.eval(f"y = {formula} + e").drop(columns=["u", "e"]))


def test_right_expectations_are_confirmed():
    check = only("priors", RIGHT)
    assert set(outcomes(check).values()) == {"as_expected"}
    assert not codes(check)


@pytest.mark.parametrize(
    ("options", "code", "features"),
    [
        ({"ranking": ["b", "a"]}, "prior-ranking", ["b", "a"]),
        ({"direction": {"a": "down"}}, "prior-direction", ["a"]),
        ({"irrelevant": ["b"]}, "prior-irrelevant", ["b"]),
        ({"ranking": ["b", "c"]}, "prior-unlisted", ["a", "b"]),
    ],
)
def test_each_kind_of_surprise_needs_review(options, code, features):
    (finding,) = only("priors", options, **linear("2 * a + b + c / 2")).findings
    assert (finding.code, finding.severity, finding.features) == (code, "review", features)


@settings(max_examples=6)
@given(st.integers(0, 1000), st.permutations(["a", "b", "c"]))
def test_equal_columns_may_be_ranked_in_any_order(seed, ranking):
    assert not codes(only("priors", {"ranking": ranking}, **linear("a + b + c", seed=seed)))


def test_a_direction_is_that_of_the_explained_class():
    check = only("priors", {"direction": {"a": "up"}}, {"data": {"positive": "no"}}, task="binary")
    assert codes(check) == {"prior-direction": "review"}


def test_a_column_that_the_model_never_reads_is_a_surprise():
    check = only("priors", {"direction": {"b": "up"}}, model=lambda frame: frame.a)
    assert "moved none of the estimates" in check.findings[0].message


def test_the_measured_change_is_the_slope_times_the_range():
    check = only("priors", {"direction": {"x1": "up"}}, **twins())
    assert check.result["columns"][0]["trend"]["change"] == pytest.approx(2 * 3)
    assert check.result["columns"][0]["share"] == pytest.approx(4 / 5)


def test_opposite_curves_are_not_called_flat_or_rising():
    holdout = normals(600, ["a", "b", "e"]).eval("y = a * b + e").drop(columns="e")
    check = only(
        "priors", {"direction": {"a": "up"}}, model=lambda f: f.a * f.b, holdout=holdout, train=False
    )
    assert check.result["columns"][0]["trend"]["shape"] == "both"
    assert codes(check) == {"prior-differs": "note"}


def test_a_proxy_may_fade_but_should_not_beat_the_real_thing():
    spec = {"features": {"b": {"proxy_for": "a"}}}
    faded = only("priors", {"ranking": ["b", "a"]}, spec, **linear("2 * a", b="a + 2 * u"))
    assert outcomes(faded)["ranking", "b"] == "explained"
    assert outcomes(faded)["proxy", "b"] == "as_expected"
    assert faded.status == "pass"
    assert codes(only("priors", {}, spec, **linear("2 * b"))) == {"prior-proxy": "review"}


def test_credit_that_went_to_a_twin_is_no_sign_of_a_fault():
    check = only("priors", {"ranking": ["b", "c"]}, **linear("2 * a + c", b="a + u / 5"))
    assert set(codes(check).values()) == {"note"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "no expectation"),
        ({"ranking": ["color"]}, "Did you mean 'colour'"),
        ({"direction": {"colour": "up"}}, "no up or down"),
        ({"ranking": ["a"], "irrelevant": ["a"]}, "both"),
        ({"ranking": ["a", "a"]}, "twice"),
    ],
)
def test_bad_expectations_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        only("priors", options)


def test_a_column_of_scores_is_not_assessed():
    holdout = table().assign(score=lambda f: f.a)
    assert only("priors", RIGHT, {"model": {"scores": "score"}}, holdout=holdout).status == "not_run"


@pytest.mark.public_data
def test_the_banks_leak_is_an_unexpected_leader(public_data):
    check = only("priors", {"ranking": ["euribor3m", "poutcome"]}, **public(public_data, "bank"))
    assert "duration" in next(f.features for f in check.findings if f.code == "prior-unlisted")
