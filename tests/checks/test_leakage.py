import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression, RidgeClassifier
from sklearn.metrics import roc_auc_score, root_mean_squared_error
from sklearn.tree import DecisionTreeRegressor

import audit
from tests.checks.leak_sets import SETS, audit_boosted, core_spec, read_set, suspected
from tests.checks.planted import CLEAN, LEAKY
from tests.helpers import codes, fitted, merged, table

INPUTS = ["a", "b", "noise", "colour"]


def with_copy(seed, noise=0.2, task="regression", rows=600):
    """`copy` is the target, blurred by so many of its standard deviations."""
    frame = table(rows, seed, task)
    y = frame.y if task == "regression" else frame.y == "yes"
    return frame.assign(copy=y + noise * y.std() * np.random.default_rng(seed + 9).normal(size=rows))


def audited(spec, train, holdout, model="fit", **more):
    model = fitted(train) if isinstance(model, str) else model
    spec = merged(merged(core_spec(), {"data": {"available": "before"}}), spec)
    return audit.run(spec, model=model, holdout=holdout, train=train, **{"jobs": 1} | more)


def leakage(spec, noise=0.2, **more):
    return audited(spec, with_copy(1, noise), with_copy(2, noise), **more).checks["leakage"]


def timed(**timings):
    return {"features": {name: {"available": when} for name, when in timings.items()}}


def row(check, name):
    return next(row for row in check.result["columns"] if row["name"] == name)


@pytest.mark.parametrize("task", ["regression", "binary", "multiclass"])
def test_a_sound_model_passes_with_no_refit(task):
    check = audited({}, table(seed=1, task=task), table(seed=2, task=task)).checks["leakage"]
    assert (codes(check), check.result["removals"]) == ({}, [])


def test_untimed_columns_that_are_relied_on_get_one_finding():
    spec = {"data": {"available": None}} | timed(a="before")
    (finding,) = audited(spec, table(seed=1), table(seed=2)).checks["leakage"].findings
    assert (finding.code, finding.severity) == ("timing-undeclared", "review")
    assert sorted(finding.features) == ["b", "colour"]


def test_a_late_column_fails_however_little_it_helps():
    check = audited(timed(noise="after"), table(seed=1), table(seed=2)).checks["leakage"]
    assert codes(check) == {"leak-declared": "fail"}
    assert "not shown to do worse" in check.findings[0].message


def test_a_declared_leak_is_not_suspected_as_well():
    assert codes(leakage(timed(copy="after"))) == {"leak-declared": "fail"}


def test_a_late_column_that_the_model_ignores_is_a_note():
    train = table(seed=1)
    stump = fitted(train, DecisionTreeRegressor(max_depth=2))
    check = audited(timed(noise="after"), train, table(seed=2), stump).checks["leakage"]
    assert codes(check)["late-input-unused"] == "note"
    assert "leak-declared" not in codes(check)


def test_a_late_flag_that_is_never_set_in_the_held_out_rows_still_fails():
    train, holdout = table(seed=1).assign(flag=lambda t: 1 * (t.y > 4)), table(seed=2).assign(flag=0)
    assert codes(audited(timed(flag="after"), train, holdout).checks["leakage"]) == {"leak-declared": "fail"}
    alone = audited(timed(flag="after"), None, holdout, fitted(train)).checks["leakage"]
    assert codes(alone) == {"leak-suspected": "review"}


def test_only_the_columns_own_timing_lowers_a_suspicion():
    assert codes(leakage({}, noise=0.45)) == {"leak-suspected": "review"}
    (note,) = leakage(timed(copy="before"), noise=0.45).findings
    assert (note.code, note.severity, note.prominent, note.features) == (
        "leak-suspected",
        "note",
        True,
        ["copy"],
    )


def test_no_timing_clears_a_column_that_nearly_reproduces_the_target():
    assert codes(leakage(timed(copy="before"))) == {"leak-suspected": "review"}


def test_a_policy_forbids_the_lowering_and_the_spec_cannot_restore_it(tmp_path):
    policy = tmp_path / "policy.yaml"
    policy.write_text("checks: {leakage: {timing_clears: false}}")
    spec = timed(copy="before") | {"checks": {"leakage": {"timing_clears": True}}}
    assert codes(leakage(spec, noise=0.45, policy=policy)) == {"leak-suspected": "review"}


def test_a_spec_may_be_stricter_than_its_policy(tmp_path):
    policy = tmp_path / "policy.yaml"
    policy.write_text("checks: {leakage: {timing_clears: true}}")
    spec = timed(copy="before") | {"checks": {"leakage": {"timing_clears": False}}}
    assert codes(leakage(spec, noise=0.45, policy=policy)) == {"leak-suspected": "review"}


def test_weighted_refits_score_as_a_fit_by_hand_without_the_column():
    train, holdout = (
        with_copy(seed).drop(columns="colour").assign(w=1 + np.arange(600) % 4) for seed in (1, 2)
    )
    names = ["a", "b", "noise", "copy"]

    def error(columns):
        model = LinearRegression().fit(train[columns], train.y, train.w)
        return root_mean_squared_error(holdout.y, model.predict(holdout[columns]), sample_weight=holdout.w)

    model = LinearRegression().fit(train[names][:50], train.y[:50])  # the refit, not this, is the reference
    (removal,) = (
        audited({"data": {"weight": "w"}}, train, holdout, model).checks["leakage"].result["removals"]
    )
    score = removal["score"]
    assert (removal["removed"], score["stand_in"]) == (["copy"], None)
    assert (score["with_all"], score["without"]) == pytest.approx((error(names), error(names[:3])))
    assert score["low"] < score["without"] - score["with_all"] < score["high"]


def test_a_classifier_without_probabilities_is_refitted_and_scored_by_ranking():
    train, holdout = with_copy(1, task="binary"), with_copy(2, task="binary")
    check = audited({}, train, holdout, fitted(train, RidgeClassifier())).checks["leakage"]
    by_hand = fitted(train, RidgeClassifier(), drop=["copy"]).decision_function(holdout[INPUTS])
    assert check.result["removals"][0]["score"]["without"] == pytest.approx(roc_auc_score(holdout.y, by_hand))


def test_a_twin_is_removed_with_its_suspect():
    train, holdout = (with_copy(seed).assign(twin=lambda t: np.tanh(t["copy"] / 5)) for seed in (1, 2))
    check = audited({"checks": {"leakage": {"suspects": "copy"}}}, train, holdout).checks["leakage"]
    removal = check.result["removals"][row(check, "copy")["removal"]]
    assert {"copy", "twin"} <= set(removal["removed"])
    assert removal["score"]["without"] > 2 * removal["score"]["with_all"]


def test_named_suspects_are_refitted_past_the_limit_and_the_others_get_a_reason():
    check = leakage({"checks": {"leakage": {"suspects": ["noise", "colour"], "refits": 0}}})
    assert [bool(removal["score"]) for removal in check.result["removals"]] == [True, True, False]
    assert "checks.leakage.refits" in check.not_assessed[0]


def test_an_unknown_suspect_is_bad_input():
    with pytest.raises(audit.InputError, match=r"(?s)suspects.*cpoy.*copy"):
        leakage({"checks": {"leakage": {"suspects": ["cpoy"]}}})


def test_without_a_training_table_a_suspect_gets_the_reason():
    check = audited({}, None, with_copy(2), fitted(with_copy(1))).checks["leakage"]
    assert codes(check) == {"leak-suspected": "review"}
    assert "no training table" in check.result["removals"][0]["reason"]
    assert "data.train" in check.not_assessed[0]


def booster(train):
    xgboost = pytest.importorskip("xgboost")
    return xgboost.train({"nthread": 1}, xgboost.DMatrix(train[["a", "b", "copy"]], train.y), 10)


@pytest.mark.parametrize("make", [lambda train: lambda frame: frame["copy"].to_numpy(), booster])
def test_a_model_without_a_recipe_gets_the_reason_and_a_stand_in_that_is_named(make):
    check = leakage({"model": {"inputs": ["a", "b", "copy"]}}, model=make(with_copy(1)))
    reason = check.result["removals"][0]["score"]["stand_in"]
    assert reason and reason in check.limits[-1]
    assert "stand-in" in check.findings[0].message


def test_scores_are_judged_on_the_tables_and_the_listed_inputs():
    train, holdout = with_copy(1), with_copy(2).assign(s=lambda t: t["copy"])
    listed = {"model": {"scores": "s", "inputs": [*INPUTS, "copy"]}}
    assert suspected(audited(listed, train, holdout, None)) == {"copy"}
    late = audited(listed | timed(copy="after"), train, holdout, None).checks["leakage"]
    assert codes(late) == {"leak-declared": "fail"}
    unlisted = audited({"model": {"scores": "s"}}, train, holdout, None).checks["leakage"]
    assert (unlisted.status, "model.inputs" in unlisted.remedy) == ("not_run", True)


def test_four_rows_are_too_few_for_signs_but_not_for_timing():
    frame = pd.DataFrame({"x1": [0.0, 1, 2, 3], "x2": [0.0, 1, 2, 3], "y": [0.0, 3, 6, 9]})
    check = audited({"data": {"available": None}}, frame + 4, frame).checks["leakage"]
    assert codes(check) == {"timing-undeclared": "review"}
    assert "too few rows" in check.not_assessed[0]


def test_rows_without_an_outcome_or_a_weight_hide_no_leak():
    holdout = with_copy(2).assign(w=1.0 * (np.arange(600) < 300))
    holdout.loc[300:, "copy"], holdout.loc[:50, "y"] = 0, np.nan
    check = audited({"data": {"weight": "w"}}, None, holdout, fitted(with_copy(1))).checks["leakage"]
    kept = holdout[51:300]
    assert check.result["rows"] == len(kept)
    assert row(check, "copy")["skill_alone"] == pytest.approx(kept["copy"].corr(kept.y) ** 2)


def test_an_id_that_gains_nothing_is_a_note_unless_it_is_the_declared_id():
    train, holdout = table(seed=1).assign(n=range(0, 1200, 2)), table(seed=2).assign(n=range(1, 1200, 2))
    assert codes(audited({}, train, holdout).checks["leakage"]) == {"id-in-use": "note"}
    assert suspected(audited({"data": {"id": "n"}}, train, holdout)) == {"n"}


def test_any_number_of_workers_gives_the_same_result():
    spec = {"checks": {"leakage": {"suspects": ["a", "b"]}}}
    assert leakage(spec, jobs=3) == leakage(spec)


@pytest.mark.parametrize("name", LEAKY)
def test_planted_leaks_are_named(name):
    frame, leaks = LEAKY[name](np.random.default_rng(0))
    assert suspected(audit_boosted(frame, 0, rounds=25, refits=0)) == leaks


@pytest.mark.parametrize("name", [name for name in CLEAN if name != "one strong cause"])
def test_clean_tables_raise_no_suspicion(name):
    assert suspected(audit_boosted(CLEAN[name](np.random.default_rng(0))[0], 0, rounds=25)) == set()


@pytest.mark.public_data
@pytest.mark.parametrize("name", SETS)
def test_public_sets_get_their_known_answers(public_data, name):
    found, leaks = suspected(audit_boosted(read_set(public_data, name), 0)), SETS[name][-1]
    assert leaks <= found if leaks else not found
