import re

import numpy as np
import pandas as pd
import pytest
from fairlearn import metrics
from sklearn.metrics import mean_absolute_error, precision_score, roc_auc_score

from audit.errors import InputError
from tests.checks.scan_sets import only, people, scored, section, spec_for
from tests.helpers import codes, fitted, run, table


@pytest.fixture(scope="module")
def frame():
    return people(np.random.default_rng(0))


def fairness(holdout, task="binary", design="plain", features=None, **options):
    spec = spec_for(task, design, features=features or {}, checks={"fairness": {"by": ["group"]} | options})
    return only(["fairness"], spec, holdout)[0]


def groups(check, by):
    return {group["value"]: group for group in check.result["groups"] if group["by"] == by}


@pytest.mark.public_data
def test_compas_gives_the_published_rates(public_data):
    spec = {
        "model": {"scores": "decile_score", "decision": {"threshold": 5, "adverse": "above"}},
        "data": {"target": "two_year_recid", "positive": 1},
        "checks": {"fairness": {"by": "race"}},
    }
    [check] = only(["fairness"], spec, pd.read_csv(public_data / "compas-scores.csv"))
    found = groups(check, "race")
    rates = [
        found[race][f"false_{kind}_rate"]
        for race in ("African-American", "Caucasian")
        for kind in ("positive", "negative")
    ]
    assert rates == pytest.approx([0.4485, 0.2799, 0.2345, 0.4772], abs=5e-5)
    assert found["Native American"]["too_small"]
    assert codes(check) == {"group-gap": "review"}


@pytest.mark.parametrize("design", ["plain", "weights"])
@pytest.mark.parametrize("by", [["group"], ["group", "region"]])
def test_group_figures_equal_fairlearns(frame, design, by):
    holdout = scored(frame, "binary")
    functions = {
        "selection_rate": metrics.selection_rate,
        "false_positive_rate": metrics.false_positive_rate,
        "false_negative_rate": metrics.false_negative_rate,
        "precision": precision_score,
    }
    expected = metrics.MetricFrame(
        metrics=functions,
        y_true=holdout.y,
        y_pred=(holdout.score >= 0.5) * 1,
        sensitive_features=holdout[by],
        sample_params={name: {"sample_weight": holdout.w} for name in functions if design == "weights"},
    ).by_group
    found = groups(fairness(holdout, design=design, by=by), " × ".join(by))
    assert len(found) == len(expected)
    for key, row in expected.iterrows():
        group = found[" × ".join(np.atleast_1d(key))]
        assert {name: group[name] for name in functions} == pytest.approx(row.to_dict())


def test_without_a_decision_no_threshold_is_assumed(frame):
    holdout = scored(frame, "binary")
    [check] = only(["fairness"], {"data": {"weight": "w"}, "checks": {"fairness": {"by": "group"}}}, holdout)
    found, own = groups(check, "group")["q"], holdout[holdout.group == "q"]
    assert found["selection_rate"] is found["false_positive_rate"] is None
    assert found["roc_auc"] == pytest.approx(roc_auc_score(own.y, own.score, sample_weight=own.w))
    assert found["calibration_gap"] == pytest.approx(np.average(own.score - own.y, weights=own.w))
    assert "model.decision" in check.not_assessed[0]


def test_a_regression_gets_its_errors_and_unlabelled_rows_count_in_the_favourable_share(frame):
    holdout = scored(frame, push=0.6 * (frame.group == "r"))
    holdout.loc[::3, "y"] = np.nan
    spec = spec_for(model={"decision": {"threshold": 1, "adverse": "above"}})
    [check] = only(["fairness"], spec, holdout)
    found, own = groups(check, "group")["r"], holdout[holdout.group == "r"]
    assert found["selection_rate"] == pytest.approx((own.score < 1).mean())
    assert found["mae"] == pytest.approx(mean_absolute_error(own.dropna().y, own.dropna().score))
    assert [finding.features for finding in check.findings] == [["group"]]
    assert (check.result["gaps"][0]["figure"], check.result["gaps"][0]["lower"]) == ("bias", "r")


def test_a_gap_that_only_an_intersection_shows_is_raised(frame):
    holdout = frame.assign(one=frame.index % 2 == 0, two=frame.index % 4 < 2)
    check = fairness(scored(holdout, push=1 * (holdout.one == holdout.two)), "regression", by=["one", "two"])
    assert [finding.features for finding in check.findings] == [["one", "two"]]


def test_equal_groups_are_never_called_fair(frame):
    check = fairness(scored(frame, "binary"))
    assert codes(check) == {}
    assert not re.search(r"\bfair\b", check.headline + check.plain.summary)
    assert "missed outcomes" in check.plain.summary


def test_numbers_are_banded(frame):
    holdout = scored(frame, "binary").assign(age=frame.age.mask(frame.index < 50))
    assert list(groups(fairness(holdout, by="age"), "age")) == [
        "up to 29",
        "30 to 49",
        "50 to 64",
        "65 or more",
        "not recorded",
    ]
    found = groups(fairness(holdout, by="age", bands={"age": [25, 65]}), "age")
    assert found["25 to 64"]["rows"] == holdout.age.between(25, 64).sum()


def test_small_groups_are_marked_and_tiny_ones_have_no_figures(frame):
    holdout = scored(frame, "binary")
    holdout.loc[:19, ["group", "score"]], holdout.loc[20:22, "group"] = ("small", 0.01), "tiny"
    check = fairness(holdout)
    small, tiny = (groups(check, "group")[name] for name in ("small", "tiny"))
    assert (small["too_small"], small["selection_rate"]) == (True, 0)
    assert (tiny["hidden"], tiny["selection_rate"], tiny["figures"]) == (True, None, {})
    assert codes(check) == {}
    assert "2 groups" in check.not_assessed[0]


def test_groups_that_cannot_be_compared_are_not_a_pass(frame):
    assert codes(fairness(scored(frame[:4]), "regression")) == {"groups-too-small": "review"}
    few_people = scored(frame, "binary").assign(person=frame.group + (frame.index % 3).astype(str))
    assert codes(fairness(few_people, design="entities")) == {"groups-too-small": "review"}


def test_protected_inputs_and_proxies_are_named(frame):
    holdout = scored(frame, "binary").assign(c=frame.c + 2 * (frame.group == "q"))
    check = fairness(holdout, features={"group": {"protected": True}, "age": {"protected": True}})
    assert {f.code: f.features for f in check.findings} == {
        "protected-input": ["age"],
        "protected-proxy": ["c"],
    }


def test_several_classes_are_compared_by_accuracy():
    holdout, model = table(task="multiclass"), fitted(table(seed=1, task="multiclass"))
    [check] = only(["fairness"], {"checks": {"fairness": {"by": "colour"}}}, holdout, model=model)
    red = holdout[holdout.colour == "red"]
    assert groups(check, "colour")["red"]["accuracy"] == pytest.approx(
        model.score(red.drop(columns="y"), red.y)
    )


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"by": "y"}, "is the target"),
        ({"by": "person", "bands": {"person": []}}, "makes 300 groups"),
        ({"bands": {"grop": [1]}}, "Did you mean 'group'"),
        ({"bands": {"group": [1]}}, "does not hold numbers"),
    ],
)
def test_bad_options_are_refused(frame, options, cause):
    with pytest.raises(InputError, match=cause):
        fairness(scored(frame[:300], "binary"), **options)


def test_a_protected_column_configures_it_and_reports_name_no_tiny_group():
    holdout = table(seed=2).assign(team=["Ann Lee", *["<b>"] * 299, *["$5 to $9"] * 300])
    audited = run({"features": {"team": {"protected": True}}, "audiences": ["manager"]}, holdout=holdout)
    assert audited.results.checks["fairness"].deciding
    for html in (section(audited, "fairness"), section(audited, "fairness", lay=True)):
        assert "&lt;b&gt;" in html
        assert "Ann Lee" not in html


def test_a_gap_in_decisions_stands_beside_the_real_outcomes(frame):
    holdout = scored(frame, "binary")
    holdout.loc[holdout.group == "r", ["score", "y"]] = [0.9, 1]
    holdout.loc[(holdout.group == "r") & (holdout.index % 4 == 0), "y"] = 0
    check = fairness(holdout)
    gap, real = check.result["gaps"][0], holdout.groupby("group").y.mean()
    assert gap["figure"] == "selection_rate"
    assert f"In the records, {real[gap['higher']]:.1%} and {real[gap['lower']]:.1%}" in check.plain.summary


@pytest.mark.parametrize(("other", "raised"), [(0.04, True), (0.025, False)])
def test_a_rare_adverse_decision_that_is_twice_as_common_in_one_group_is_raised(other, raised):
    rng = np.random.default_rng(0)
    group = rng.choice(["A", "B"], 40_000)
    blocked = rng.random(len(group)) < np.where(group == "A", 0.02, other)
    holdout = pd.DataFrame({"group": group, "score": 5 + 10 * blocked, "y": rng.random(len(group)) < 0.02})
    spec = {
        "model": {"scores": "score", "decision": {"threshold": 10, "adverse": "above"}},
        "data": {"target": "y", "positive": True},
        "checks": {"fairness": {"by": "group"}},
    }
    [check] = only(["fairness"], spec, holdout)
    confirmed = {gap["figure"] for gap in check.result["gaps"] if gap["confirmed"]}
    assert confirmed == ({"selection_rate", "false_positive_rate"} if raised else set())
