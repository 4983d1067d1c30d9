import numpy as np
import pandas as pd
import pytest
from scipy import stats

import audit
from audit.demo.write import write_demo
from audit.errors import InputError
from tests.checks.study_simulations import CHANGES, OBSERVED, X, confounded, coverage, power, randomized
from tests.helpers import codes, fitted, merged, run, table

ASSUMED = OBSERVED | {"assumptions": "Only <x1> and x2 decide who is treated."}
NSW = ["age", "educ", "black", "hisp", "marr", "nodegree", "re74", "re75"]
FIGURES = ("estimate", "low", "high", "standard_error", "control_mean", "robustness", "model_difference")


@pytest.fixture
def study(tmp_path):
    """The keys of a study, with its rows written to a file."""

    def keys(frame, **given):
        path = tmp_path / f"study{len(list(tmp_path.iterdir()))}.csv"
        frame.to_csv(path, index=False)
        return {"file": path, "treatment": "t", "outcome": "y", "design": "randomized"} | given

    return keys


def audit_of(*studies, questions=(), spec=None, **inputs):
    checks = {"effect": {"studies": list(studies)}, "causal_question": {"questions": list(questions)}}
    reader = {"name": "manager", "drop": ["segments"]}
    return run(merged({"audiences": [reader], "checks": checks}, spec or {}), **inputs)


def effect(*studies, **more):
    check = audit_of(*studies, **more).checks["effect"]
    assert check.ran, check.reason
    return check, check.result["estimates"][0]


def trial(rows=400, **shape):
    return randomized(np.random.default_rng(0), rows, **shape)


def observed(rows=600):
    return confounded(np.random.default_rng(0), rows)


def test_a_sound_trial_gives_welchs_answer_in_the_specs_words(study):
    frame, words = trial(), {"y": {"label": "Spend", "unit": "$"}, "t": {"label": "Voucher"}}
    done = audit_of(study(frame, features=words, balance=X))
    check, [found] = done.checks["effect"], done.checks["effect"].result["estimates"]
    welch = stats.ttest_ind(frame.y[frame.t == 1], frame.y[frame.t == 0], equal_var=False)
    assert (found["low"], found["high"]) == pytest.approx(welch.confidence_interval(), abs=1e-3)
    assert check.headline == f"A trial found that “Voucher” raised “Spend” by ${found['estimate']:.2f}"
    assert codes(check) == {} and len(found["balance"]) == 3
    assert "checks.effect.studies.0.file" in done.results.provenance.tables


def test_no_detectable_effect_comes_with_the_sizes_ruled_out(study):
    frame = pd.DataFrame({"t": ["control", "offer"] * 500, "y": ["yes", "yes", *["no"] * 8] * 100})
    check, found = effect(study(frame))
    assert found["high"] == pytest.approx(1.9623 * np.sqrt(2 * 0.16 / 499), abs=1e-4)
    assert "no detectable effect of “t: offer” in place of “control”" in check.headline
    assert "a fall of more than 5.0 percentage points, or a rise of more than 5.0" in check.plain.summary


def test_several_arms_hold_together(study):
    frame = trial(900).assign(t=["old", "a", "b"] * 300)
    frame["y"] = frame.x3 + (frame.t == "b")
    check, _ = effect(study(frame, control="old"))
    a, b = check.result["estimates"]
    welch = stats.ttest_ind(frame.y[frame.t == "b"], frame.y[frame.t == "old"], equal_var=False)
    assert (b["low"], b["high"]) == pytest.approx(welch.confidence_interval(0.975), abs=1e-3)
    assert a["low"] < 0 < a["high"] and "for 1 of 2 alternatives to “t: old”" in check.headline


def test_the_specs_entity_and_weight_count_in_a_study_that_has_them(study):
    frame, spec = trial(200).assign(w=[1, 4] * 100), {"data": {"entity": "site", "weight": "w"}}
    holdout = table(seed=2).assign(site=range(600), w=1)
    _, once = effect(study(frame, weight="w"))
    _, thrice = effect(
        study(pd.concat([frame] * 3)), spec=spec, holdout=holdout, model=fitted(table()), train=False
    )
    means = [np.average(arm.y, weights=arm.w) for _, arm in frame.groupby("t")]
    assert thrice["estimate"] == pytest.approx(means[1] - means[0])
    assert thrice["standard_error"] == pytest.approx(once["standard_error"])


@pytest.mark.parametrize(
    ("spoil", "keys", "expected"),
    [
        (lambda f: f.assign(x3=f.x3 + f.t), {"balance": X}, {"effect-imbalance": "review"}),
        (lambda f: f.assign(a=f.x3 + f.t), {}, {"effect-imbalance": "review"}),
        (lambda f: f.assign(a=f.x3 + f.t), {"features": {"a": {"available": "after"}}}, {}),
        (lambda f: f, {"allocation": {0: 2, 1: 1}}, {"effect-arm-sizes": "review"}),
        (lambda f: f[(f.t == 0) | (f.x3 > 0)], {}, {"effect-arm-sizes": "note"}),
        (lambda f: f[(f.t == 0) | (f.x3 > 0)], {"allocation": {0: 2, 1: 1}}, {}),
        (
            lambda f: f.assign(y=f.y.mask((f.t == 1) & (f.x3 > 1.2))),
            {},
            {"effect-missing-outcomes": "review"},
        ),
        (lambda f: f.assign(y=f.y.mask(f.x3 > 0)), {}, {"effect-missing-outcomes": "review"}),
    ],
)
def test_a_faulty_trial_is_found_and_says_so_in_its_headline(study, spoil, keys, expected):
    check, found = effect(study(spoil(trial()), **keys))
    assert codes(check) == expected
    assert found["doubted"] == ("has faults" in check.headline) == ("review" in expected.values())


def test_rows_left_out_are_counted_and_bounded(study):
    frame = pd.DataFrame(
        {"t": [1] * 50 + [0] * 50 + [None], "y": [1] * 30 + [None] * 5 + [0] * 45 + [1] * 21}
    )
    check, found = effect(study(frame))
    assert "Left out: 5 with no outcome and 1 with no treatment recorded" in check.plain.reference
    assert found["worst_case"] == pytest.approx([0.6 - 0.4, 0.7 - 0.4])


def test_an_observational_study_removes_confounding_and_prints_what_it_rests_on(study):
    frame = observed()
    done = audit_of(study(frame, **ASSUMED))
    [found], page = done.checks["effect"].result["estimates"], done.html("manager")
    assert found["low"] < 1 < found["high"] < frame.groupby("t").y.mean().diff()[1]
    x1 = next(column for column in found["balance"] if column["column"] == "x1")
    by_arm = frame.groupby("t").x1
    assert x1["before"] == pytest.approx(by_arm.mean().diff()[1] / np.sqrt(by_arm.var(ddof=0).mean()))
    assert x1["after"] < 0.1 and codes(done.checks["effect"]) == {}
    for text in ("Rests on assumptions", "Only &lt;x1&gt; and", "hidden factor", "overlap?", "alike?"):
        assert text in page


@pytest.mark.parametrize(
    ("spoil", "keys", "why"),
    [
        (lambda f: f.assign(t=1 * (f.x1 > 0)), ASSUMED, "overlap"),
        (lambda f: f.assign(t=f.t * (abs(f.x1) < 0.8)), ASSUMED, "overlap"),
        (lambda f: f, ASSUMED | {"features": {"x3": {"available": "after"}}}, "after"),
        (lambda f: f.assign(noise=f.y + f.x3), ASSUMED | {"adjust": ["x1", "noise"]}, "after"),
        (lambda f: f.assign(noise=f.y + f.x3), {"adjust": "noise"}, "after"),
        (lambda f: f[:30], ASSUMED, "few"),
        (lambda f: f.assign(site=f.t), {"cluster": "site"}, "few"),
        (lambda f: f.assign(y=7.5), {}, "constant"),
    ],
)
def test_a_refusal_has_its_reason_and_no_number(study, spoil, keys, why):
    spec = {"features": {"noise": {"available": "after"}}}
    done = audit_of(study(spoil(observed()), **keys, answers=1), questions=["Should we do it?"], spec=spec)
    check, [question] = done.checks["effect"], done.checks["causal_question"].result["questions"]
    [found] = check.result["estimates"]
    assert found["refused"] == why and {found[key] for key in FIGURES} == {None}
    assert codes(check) == {"effect-refused": "review"} and check.result["studies"][0]["bars"] == []
    assert question["trial"] and "cannot tell you" in question["answer"]
    assert "No estimate" in done.html("manager")


def test_the_treated_can_have_counterparts_where_others_have_none(study):
    frame = observed(1_500).assign(t=lambda f: f.t * (f.x3 > 0))
    frame["y"] = frame.x1 + 2 * frame.t + np.random.default_rng(1).normal(size=1_500)
    check, _ = effect(study(frame, **ASSUMED), study(frame, **ASSUMED, estimand="treated"))
    everyone, treated = check.result["estimates"]
    assert everyone["refused"] == "overlap" and treated["low"] < 2 < treated["high"]
    assert f"only the {frame.t.sum()} cases that had" in check.result["studies"][1]["covers"]


def test_a_rare_treatment_is_not_a_lack_of_overlap(study):
    frame = observed(3_000).assign(t=1 * (np.arange(3_000) < 45))
    assert effect(study(frame, **ASSUMED))[1]["overlap"]["thin_share"] < 0.01


def test_the_estimate_is_the_same_whatever_the_model(study):
    frame = table(seed=3).assign(b=[0, 1] * 300)  # so b does nothing here, and 0.8 in the model
    keys, scored = study(frame, treatment="b"), table(seed=2).assign(guess=lambda f: f.a)
    check, found = effect(keys)
    _, alone = effect(keys, spec={"model": {"scores": "guess"}}, holdout=scored, train=False)
    assert (alone["estimate"], alone["model_difference"]) == (found["estimate"], None)
    assert found["model_difference"] == pytest.approx(fitted(table(seed=1))[-1].coef_[1])
    assert codes(check) == {"effect-differs-from-model": "note"}
    assert codes(effect(study(frame.assign(y=frame.y + 0.8 * frame.b), treatment="b"))[0]) == {}


def test_a_class_is_the_one_that_the_audit_explains(study):
    frame = table(seed=3, task="multiclass").assign(t=[False, True] * 300)
    _, found = effect(study(frame), spec={"data": {"positive": "low"}}, task="multiclass")
    assert found["estimate"] == pytest.approx((frame.y == "low").groupby(frame.t).mean().diff()[True])


WORDS = {"t": {"label": "Welcome call"}, "y": {"label": "Monthly spend"}}
TIES = {
    "Would a welcome call raise monthly spend?": True,
    "Would spend rise if we gave every customer a welcome call?": True,
    "Does the welcome call work?": True,
    "What is the effect of welcome calls on spend?": True,
    "Would a welcome call cut complaints?": False,
    "Would a welcome call raise spend among students?": False,
    "Would 3 welcome calls raise spend?": False,
    "Would a second welcome call raise spend?": False,
    "Would a welcome call change colour?": False,
    "Would higher spend lead to more welcome calls?": False,
    "Would welcome calls rise if spend rose?": False,
    "Would a welcome call reduce customers?": False,
    "Would a welcome call raise rates?": False,
    "What would increase welcome calls?": False,
    "Would a welcome call raise monthly rates?": False,
    "Would a voucher raise monthly spend?": False,
    "Does the model rely on the welcome call?": False,
}


def test_a_study_stands_once_and_only_under_questions_that_it_answers(study):
    done = audit_of(study(trial(), features=WORDS, noun="customer"), questions=TIES)
    check, page = done.checks["causal_question"], done.html("manager")
    assert {q["text"]: q["studies"] == [0] for q in check.result["questions"]} == TIES
    assert page.count(done.checks["effect"].headline) == 1
    assert page.count("See the study above, under “") == 3
    assert page.count("This audit cannot tell you") == len(check.findings) == len(TIES) - 5


def test_an_effect_among_the_treated_does_not_answer_for_everyone(study):
    keys = study(observed(), **ASSUMED, features=WORDS, estimand="treated")
    questions = ["Did the welcome call raise spend?", "Would giving everyone a welcome call raise spend?"]
    found = audit_of(keys, questions=questions).checks["causal_question"].result["questions"]
    assert [question["settled"] for question in found] == [True, False]


def test_two_studies_that_fit_one_question_are_tied_only_by_the_spec(study):
    keys, questions = study(trial(), features=WORDS), ["Would a welcome call raise spend?", "And so?"]
    done = audit_of(keys, keys, keys | {"answers": "and so?"}, questions=questions)
    vague, stated = done.checks["causal_question"].result["questions"]
    assert (vague["studies"], stated["studies"], stated["kind"]) == ([], [2], "causal")
    assert "not known to answer" in vague["answer"] and done.html("manager").count("Randomized trial") == 3


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"design": "observational", "assumptions": "None."}, "needs `adjust`"),
        (OBSERVED, "needs `assumptions`"),
        ({"estimand": "treated"}, "Remove `estimand`"),
        ({"adjust": ["y"]}, "named twice"),
        ({"outcome": "yy"}, "no column 'yy'"),
        ({"treatment": "x1"}, "2 to 10 arms"),
        ({"treatment": "arm"}, "Add `control`"),
        ({"control": 2}, "'2' is not a value of 't'"),
        ({"outcome": "arm"}, "Add `positive`"),
        ({"outcome": "typo"}, "'oops'"),
        ({"adjust": "typo"}, "'oops'"),
        ({"weight": "x1"}, "negative"),
        ({"allocation": {1: 1}}, "lacks the arm '0'"),
        ({"answers": 2}, "no question '2'"),
        ({"answers": 1}, "the kind 'reliance'"),
        ({"file": "absent.csv"}, "no file"),
    ],
)
def test_bad_input_is_refused(study, keys, expected):
    frame = trial(100).assign(arm=["a", "b"] * 50, typo=["oops", *range(99)])
    with pytest.raises(InputError) as refusal:
        audit_of(study(frame, **keys), questions=[{"text": "What does it use?", "kind": "reliance"}])
    assert expected in str(refusal.value)


def test_with_no_study_nothing_is_assessed():
    assert run({"audiences": ["manager"]}).checks["effect"].status == "not_run"
    assert audit_of().checks["effect"].reason == "No study is listed."


@pytest.mark.parametrize(("name", "runs"), [("trial, 12 unequal clusters", 400), ("confounded, curved", 50)])
def test_intervals_cover_the_true_effect(name, runs):
    covered, refused, _ = coverage(name, runs)
    assert covered == pytest.approx(0.95, abs=2.5 * np.sqrt(0.95 * 0.05 / runs)) and refused < 0.05


@pytest.mark.parametrize("kind", CHANGES)
def test_a_trial_of_the_proposed_size_has_its_power(kind):
    assert power(kind, 300)[1] == pytest.approx(0.8, abs=0.06)


def test_the_demo_shows_a_leading_input_that_does_nothing(tmp_path):
    done = audit.run(write_demo("trial", tmp_path), audiences=["manager"])
    [found], page = done.checks["effect"].result["estimates"], done.html("manager")
    assert found["model_relies_most"] and found["model_difference"] < -0.2
    assert -0.03 < found["low"] < 0 < found["high"] < 0.03
    opening = page[: page.index("Would a lower monthly fee")]
    for text in ("simulated data", "not to decide what to change", "leans on", "no detectable effect"):
        assert text in opening


@pytest.mark.public_data
def test_published_answers(public_data):
    jobs = {"treatment": "treat", "outcome": "re78"}
    smoking = ["sex", "race", "age", "education", "smokeintensity", "smokeyrs", "exercise", "active", "wt71"]
    quitting = {"treatment": "qsmk", "outcome": "wt82_71", "adjust": smoking}
    check, _ = effect(
        {"file": public_data / "nsw_dw.csv", "design": "randomized", "balance": NSW, **jobs},
        ASSUMED | {"file": public_data / "nhefs.csv", **quitting},
        ASSUMED | {"file": public_data / "nsw_treated_plus_psid.csv", "adjust": NSW, **jobs},
    )
    nsw, nhefs, psid = check.result["estimates"]
    assert (round(nsw["estimate"]), round(nsw["standard_error"])) == (1_794, 671)
    assert "6,349 with it and 4,555 without" in check.result["studies"][0]["plain"]["summary"]
    assert 3.0 < nhefs["estimate"] < 3.8 and not nsw["doubted"] and not nhefs["doubted"]
    assert (psid["refused"], psid["estimate"]) == ("overlap", None)
