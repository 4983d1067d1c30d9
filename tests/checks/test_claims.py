import re

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from audit.errors import InputError
from tests.checks.explained import REVERSED, normals, only, split, twins
from tests.helpers import codes, fitted, table


def judged(statements, spec=None, **inputs):
    check = only("claims", {"statements": list(statements)}, spec, **inputs)
    assert check.ran, check.reason
    return check.result["claims"]


def agree(wanted, spec=None, **inputs):
    assert dict(zip(wanted, (x["verdict"] for x in judged(wanted, spec, **inputs)), strict=True)) == wanted


def test_the_two_claims_about_f():
    spec = REVERSED | {"features": {"x1": {"label": "Index 1"}, "x2": {"label": "Index 2"}}}
    statements = [
        "Index 1 is four times as important as index 2",
        "Cutting index 1 would shorten jobs the most",
    ]
    check = only("claims", {"statements": statements}, spec, **twins())
    ratio, cause = check.result["claims"]
    assert (ratio["verdict"], cause["verdict"]) == ("model_only", "unsupported")
    assert "without “Index 1” predicts as well, and relies on “Index 2”" in ratio["evidence"]
    assert "4 times" in ratio["wording"]
    assert codes(check) == {"claim-unsupported": "review", "claim-model-only": "note"}


def test_statements_about_g():
    wanted = {
        "x1 is four times as important as x2": "contradicted",
        "The model does not use x1": "supported",
        "The model does not use x2": "contradicted",
        "The model does not use x1 or x2": "contradicted",
        "x1 is not an input to the model": "contradicted",
        "x1 is irrelevant": "model_only",
        "The model relies most on x2": "supported",
        "R² is above 0.9": "unsupported",
    }
    agree(wanted, **twins((0, 3)))


def test_comparisons():
    frame = normals(6000, ["a", "b", "c", "d", "e"]).eval("y = 2 * a + b + c + e").drop(columns="e")
    wanted = {
        "The model relies more on a than on b": "supported",
        "The model relies less on a than on b": "contradicted",
        "a is more important than b": "model_only",
        "The model relies more on b than on c": "unsupported",
        "The model relies more on c than on b": "unsupported",
        "a is four times as important as b": "model_only",
        "a is twice as important as b": "unsupported",
        "a is ten times as important as b": "contradicted",
        "The model relies most on a": "supported",
        "The model relies most on b": "contradicted",
        "The model does not use d": "contradicted",
        "The model does not rely on d": "unsupported",
        "The model uses a and d": "supported",
        "The model probably relies most on a": "not_assessed",
    }
    agree(wanted, **split(frame))


def test_a_lead_by_one_measure_alone_is_not_supported():
    frame = normals(8000, ["rare", "common", "e"]).assign(rare=lambda f: 15.0 * (f.rare > 2.2))
    frame = frame.eval("y = rare + common + e").drop(columns="e")
    (claim,) = judged(["The model relies more on rare than on common"], **split(frame))
    assert claim["verdict"] == "unsupported"
    assert "depends on the measure" in claim["evidence"]


def test_a_column_that_never_varies_in_the_test_is_not_shown_to_be_unused():
    for model in (None, lambda frame: frame.a + frame.b):
        agree({"The model does not use b": "unsupported"}, model=model, holdout=table(seed=2).assign(b=1.0))


def test_columns_that_the_model_is_not_given():
    frame = table().assign(sex=1, race=1, race_black=lambda f: (f.noise > 0) * 1.0)
    wanted = {
        "The model does not use sex": "supported",
        "The model uses sex": "contradicted",
        "The model does not use race": "unsupported",
        "The model does not use gender": "not_assessed",
        "sex is more important than a": "unsupported",
    }
    agree(wanted, model=fitted(frame, drop=["sex", "race"]), holdout=frame, train=False)


def test_accuracy_against_an_independent_figure():
    train, holdout = table(seed=1, task="binary"), table(3000, seed=2, task="binary")
    auc = roc_auc_score(holdout.y, fitted(train).predict_proba(holdout.drop(columns="y"))[:, 1])
    wanted = {
        f"AUC is above {auc - 0.05:.2f}": "supported",
        f"AUC is above {auc - 0.002:.3f}": "unsupported",
        f"AUC is above {auc + 0.05:.2f}": "contradicted",
        f"AUC is below {auc - 0.05:.2f}": "contradicted",
        f"The model has an AUC of {auc:.2f}": "supported",
        f"The model has an AUC of {auc + 0.05:.2f}": "contradicted",
        "The model has an AUC of 1": "contradicted",
        "The model beats the baseline": "supported",
        "The model is 80% accurate": "not_assessed",
    }
    agree(wanted, train=train, holdout=holdout)


def test_a_leak_takes_the_support_from_a_true_figure():
    (claim,) = judged(["R2 is above 0.5"], {"features": {"a": {"available": "after"}}})
    assert claim["verdict"] == "unsupported"
    assert "Leakage" in claim["evidence"]


def test_with_scores_alone_only_accuracy_is_judged():
    holdout = table().assign(score=lambda f: f.a + f.b)
    wanted = {"R2 is above 0.1": "supported", "The model does not use noise": "not_assessed"}
    agree(wanted, {"model": {"scores": "score"}}, holdout=holdout)


def test_keys_are_judged_and_lend_nothing_to_a_sentence():
    keys = {"kind": "comparison", "feature": "a", "than": "noise"}
    alone, beside, opposed, causal = judged(
        [
            keys,
            *(
                keys | {"text": t}
                for t in ["a is king", "noise matters more than a", "Raising a would boost y"]
            ),
        ]
    )
    assert alone["verdict"] == beside["verdict"] == "supported"
    assert alone["text"] == beside["text"] == "The model relies more on “a” than on “noise”."
    assert beside["sentence"] == "a is king"
    assert opposed["verdict"] == causal["verdict"] == "not_assessed"


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ({"kind": "unused", "feature": "color"}, "Did you mean 'colour'"),
        ({"kind": "comparison", "feature": "a"}, "needs `than`"),
        ({"kind": "accuracy", "metric": "recall", "at_least": 90}, "is a share"),
        ({"kind": "accuracy", "metric": "recall"}, "one figure"),
        ({"text": "a matters", "feature": "a"}, "without a `kind`"),
    ],
)
def test_bad_keys_are_refused(statement, message):
    with pytest.raises(InputError, match=message):
        judged([statement])


def study(folder, effect=-1.0, arms=(0, 1), **keys):
    rng = np.random.default_rng(0)
    treated, age = rng.integers(2, size=600), rng.normal(size=600)
    outcome = effect * treated + age + rng.normal(size=600)
    frame = pd.DataFrame({"coaching": np.take(arms, treated), "age": age, "y": outcome})
    frame.to_csv(folder / "study.csv", index=False)
    listed = {"file": folder / "study.csv", "treatment": "coaching", "outcome": "y", "design": "randomized"}
    return {"checks": {"effect": {"studies": [listed | keys]}}}


def test_a_trial_supports_only_its_own_treatment_outcome_and_direction(tmp_path):
    wanted = {
        "Coaching reduces y": "supported",
        "Coaching raises y": "contradicted",
        "Coaching has no effect on y": "contradicted",
        "Coaching reduces b": "unsupported",
        "a reduces y": "unsupported",
        "Stopping coaching reduces y": "not_assessed",
        "Coaching reduces y by 5": "not_assessed",
        "Coaching reduces y the most": "not_assessed",
        "Coaching reduces y for women": "not_assessed",
    }
    agree(wanted, study(tmp_path))


def test_a_trial_that_finds_nothing_supports_nothing(tmp_path):
    agree(
        {"Coaching reduces y": "unsupported", "Coaching has no effect on y": "unsupported"},
        study(tmp_path, 0),
    )


def test_arms_that_are_not_on_and_off_give_a_sentence_no_direction(tmp_path):
    agree({"Coaching reduces y": "not_assessed"}, study(tmp_path, arms=("online", "live"), control="online"))


def test_an_observational_study_is_worded_as_resting_on_its_assumptions(tmp_path):
    spec = study(tmp_path, design="observational", adjust=["age"], assumptions="Only age bears on both.")
    check = only("claims", {"statements": ["Coaching reduces y"]}, spec)
    assert check.result["claims"][0]["wording"].startswith("If the assumptions")
    assert codes(check) == {"claim-assumed": "note"}


def test_an_unread_sentence_is_not_said_to_have_keys():
    (claim,) = judged(["The model is unbiased."])
    assert (claim["verdict"], claim["sentence"]) == ("not_assessed", None)


def test_figures_name_their_measure_and_currency():
    spec = {"features": {"y": {"unit": "€"}}}
    lead, error = judged(["The model relies more on a than on noise", "MAE is below 5"], spec)
    assert "mean squared error" in lead["evidence"]
    assert re.search(r"likely €[\d.]+ to €[\d.]+", error["wording"])


def test_a_round_figure_outside_the_interval_is_said_to_be_so():
    y = np.random.default_rng(0).normal(size=20_000)
    holdout = pd.DataFrame({"y": y, "score": y + np.resize([0.97, -0.98], 20_000)})
    keys = {"kind": "accuracy", "metric": "mae", "about": 1}
    (claim,) = judged([keys], {"model": {"scores": "score"}}, holdout=holdout, train=False)
    assert claim["verdict"] == "supported" and "only as a round figure" in claim["evidence"]


def test_an_outcome_of_named_classes_has_no_up_or_down(tmp_path):
    spec = study(tmp_path, positive="left")
    frame = pd.read_csv(tmp_path / "study.csv")
    frame.assign(status=np.where(frame.y > 0, "left", "stayed")).to_csv(tmp_path / "study.csv", index=False)
    spec["checks"]["effect"]["studies"][0]["outcome"] = "status"
    keys = {"kind": "causal", "treatment": "coaching", "outcome": "status"}
    down, either = judged([keys | {"direction": "down"}, keys], spec)
    assert down["verdict"] == "not_assessed" and "which value of “status”" in down["evidence"]
    assert either["verdict"] == "supported" and "status: left" in either["wording"]
