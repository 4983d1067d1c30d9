import html
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyRegressor
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LinearRegression
from sklearn.svm import LinearSVC

from audit import InputError
from audit.measurements.reasons import survives
from audit.render.pages import Renderer
from tests.explain.oracles import TWINS, brute_force_shapley, f, g
from tests.helpers import codes, fitted, run, table

TRAIN, HOLDOUT = table(300, 1), table(120, 2)
MODEL = fitted(TRAIN)
INPUTS = ["a", "b", "noise", "colour"]
DECISION = {"threshold": 1, "adverse": "above", "labels": {"adverse": "refused", "favourable": "accepted"}}


def explained(options=None, spec=None, **objects):
    keys = {"audiences": ["customer"], "checks": {"local_shap": options or {}}} | (spec or {})
    return run(keys, **{"model": MODEL, "holdout": HOLDOUT, "train": TRAIN} | objects)


def cases(found):
    return found.checks["local_shap"].result["cases"]


def text(page):
    return " ".join(html.unescape(re.sub(r"(?s)<style>.*?</style>|<[^>]+>", "", page)).split())


def letters(found):
    return [text(page.body) for page in Renderer(found.results).pages(found.results.readers[0])]


def twins(rows=400, seed=0):
    frame = pd.DataFrame(np.random.default_rng(seed).normal(size=(rows, 2)), columns=["x2", "other"])
    return frame.assign(x1=frame.x2, y=3 * frame.x2)


def test_values_equal_brute_force_with_weights():
    weighted = {"train": TRAIN.assign(w=np.arange(300) % 4), "holdout": HOLDOUT.assign(w=1)}
    (case,) = cases(explained({"cases": [7]}, {"data": {"weight": "w"}}, **weighted))
    weights = weighted["train"].w
    expected = brute_force_shapley(MODEL.predict, HOLDOUT[INPUTS][6:7], TRAIN[INPUTS], weights)[0]
    assert [case["contributions"][name] for name in INPUTS] == pytest.approx(expected)
    assert case["base_value"] == pytest.approx(np.average(MODEL.predict(TRAIN[INPUTS]), weights=weights))
    assert case["exact"] and case["background_rows"] == 225


@pytest.mark.parametrize(("model", "marginal"), [(f, [3, 1.5]), (g, [0, 4.5])])
def test_worked_values_under_both_rules(model, marginal):
    options = {"cases": [4], "rule": "conditional", "background": {"synthetic": True}}
    (case,) = cases(explained(options, model=model, holdout=TWINS.assign(y=f(TWINS)), train=False))
    assert (case["base_value"], case["estimator"]) == (4.5, "matching")
    assert list(case["contributions"].values()) == pytest.approx([2.25, 2.25])
    assert list(case["other_rule"]["contributions"].values()) == pytest.approx(marginal)


def test_another_background_can_be_chosen():
    origin = {"where": {"x1": 0}, "synthetic": True}
    options = {"cases": [4], "background": {"synthetic": True}, "other_background": origin}
    spec = {"audiences": ["developer"]}
    found = explained(options, spec, model=f, holdout=TWINS.assign(y=f(TWINS)), train=False)
    other = cases(found)[0]["other_background"]
    assert (other["base_value"], *other["contributions"].values()) == pytest.approx((0, 6, 3))
    assert "x1: 3 +3.00+2.25+6.00" in text(found.html())


def test_accuracy_on_a_few_rows_of_one_outcome_is_not_printed():
    train, holdout = table(300, 1, "binary"), table(300, 2, "binary")
    rare = pd.concat([holdout[holdout.y == "no"], holdout[holdout.y == "yes"][:19]])
    assert "tested on too few cases" in letters(explained(model=fitted(train), train=train, holdout=rare))[0]


def near(within=None):
    gaps = 1 - MODEL.predict(TRAIN[INPUTS])
    return (gaps > 0) & (gaps <= (within or np.sort(gaps[gaps > 0])[19]))


@pytest.mark.parametrize(
    ("background", "rows", "phrase"),
    [
        ({}, TRAIN, "300 cases, taken from those that the model learned from"),
        ({"from": "holdout"}, HOLDOUT, "those used to test the model"),
        ({"same": "colour"}, TRAIN[TRAIN.colour == HOLDOUT.colour[0]], f"“colour” is {HOLDOUT.colour[0]}"),
        ({"where": {"a": {"min": 0}}}, TRAIN[TRAIN.a >= 0], "“a” is at least 0"),
        ({"where": {"colour": ["red", "blue"]}}, TRAIN[TRAIN.colour != "green"], "is red or blue"),
        ({"near_threshold": True}, TRAIN[near()], "closest to the cut-off"),
        ({"near_threshold": 0.8}, TRAIN[near(0.8)], "still giving the result “accepted”"),
        ({"file": "peers.csv", "description": "last year's"}, TRAIN[:25], "Who they are: last year's."),
        ({"file": "one.csv", "synthetic": True}, TRAIN[:1], "1 made-up case"),
    ],
)
def test_each_background_is_used_and_described(background, rows, phrase, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    TRAIN[:25].to_csv("peers.csv", index=False)
    TRAIN[:1].to_csv("one.csv", index=False)
    found = explained({"cases": [1], "background": background}, {"model": {"decision": DECISION}})
    assert cases(found)[0]["background_rows"] == len(rows)
    assert cases(found)[0]["base_value"] == pytest.approx(MODEL.predict(rows[INPUTS]).mean())
    assert phrase in letters(found)[0]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"background": {"rows": 19}}, "a letter needs 20"),
        ({"cases": [1], "background": {"where": {"a": {"min": 2}}}}, "a letter needs 20"),
        ({"background": {"where": {"a": {"min": 99}}}}, "The background is empty"),
        ({"background": {"near_threshold": True}}, "needs a decision"),
        ({"other_background": {"rows": 5}}, "It is too small"),
        ({"other_background": {"same": "colour"}}, "takes no `same`"),
        ({"cases": [999]}, "There is no case '999'"),
        ({"together": ["route"]}, "There is no group 'route'"),
    ],
)
def test_bad_options_are_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        explained(options)


def test_one_heavy_row_is_not_twenty():
    weighted = {"train": TRAIN.assign(w=[1000] + [1] * 299), "holdout": HOLDOUT.assign(w=1)}
    with pytest.raises(InputError, match="once weighted"):
        explained({"cases": [1]}, {"data": {"weight": "w"}}, **weighted)


def test_it_does_not_apply_to_scores_or_to_four_rows():
    scores = run({"model": {"scores": "s"}}, holdout=HOLDOUT.assign(s=HOLDOUT.a), train=False)
    tiny = run(model=MODEL, holdout=HOLDOUT[:4], train=False)
    assert [found.checks["local_shap"].status for found in (scores, tiny)] == ["not_run"] * 2


def test_reasons_that_rest_on_the_rule_are_flagged_and_grouping_settles_them():
    objects = {"model": g, "holdout": twins(seed=1), "train": twins()}
    case = [int(objects["holdout"].x2.argmax()) + 1]
    apart, together = (
        explained({"cases": case}, **objects),
        explained({"cases": case, "together": True}, **objects),
    )
    assert codes(apart.checks["local_shap"]) == {"reasons-unstable": "note"}
    assert cases(apart)[0]["other_rule"]["survives"] is cases(apart)[0]["survives"] is False
    assert "gives different main reasons" in letters(apart)[0]
    assert codes(together.checks["local_shap"]) == {}
    assert set(cases(together)[0]["contributions"]) == {"x2 + x1", "other"}
    assert "different main reasons" not in letters(together)[0] and "x2 and x1: " in letters(together)[0]
    shares = [found.checks["local_shap"].result["off_data_share"] for found in (apart, together)]
    assert shares[0] > shares[1] + 0.2


def test_reasons_that_rest_on_the_background_are_flagged():
    holdout = HOLDOUT.assign(a=0.4, b=0.0, colour="red")
    (case,) = cases(explained({"cases": [1], "background": {"same": "colour"}}, holdout=holdout))
    assert case["other_rule"]["survives"] and not case["other_background"]["survives"]
    assert case["other_background"]["base_value"] == pytest.approx(MODEL.predict(TRAIN[INPUTS]).mean())


def test_a_change_within_the_estimate_s_doubt_is_unclear_and_not_a_pass():
    def noisy(seed):
        rows = twins(60, seed)
        return rows.assign(x1=0.6 * rows.x1 + np.random.default_rng(9 + seed).normal(size=60))

    objects = {"model": g, "holdout": noisy(1), "train": noisy(0)}
    every = cases(explained({"cases": list(range(1, 61)), "other_background": {}}, **objects))
    unclear = next(case["id"] for case in every if case["survives"] is None)
    found = explained({"cases": [unclear], "other_background": {}}, **objects)
    assert "may change" in found.checks["local_shap"].headline and not found.checks["local_shap"].findings
    assert "may give different main reasons" in letters(found)[0]


def test_independent_columns_raise_no_alarm():
    found = explained(spec={"audiences": ["developer"]}, train=table(1000, 1))
    check = found.checks["local_shap"]
    assert [case["role"] for case in cases(found)] == ["low", "typical", "high"]
    assert all(case["other_rule"]["survives"] for case in cases(found))
    assert check.result["off_data_share"] < 0.15
    assert check.limits[0] in text(found.html()) and "Other background" in found.html()


@pytest.mark.parametrize(
    ("own", "rival", "expected"),
    [
        ([5, 4.8, -9], [4.5, 5, 0], True),
        ([5, 2, 0], [3, 5, 0], False),
        ([5, 3, 0], [5, 1, 0], False),
        ([3, 1.5, 0], [2.25, 2.25, 0], False),
        ([5, 0, 0], [5, 3, 0], False),
        ([5, 0, 0], [-1, 0, 0], False),
        ([0, 0, 0], [0, 0, 0], True),
    ],
)
def test_what_counts_as_surviving(own, rival, expected):
    assert survives(np.array([own], float), np.array([rival], float)).tolist() == [expected]


def test_sampled_values_are_seeded_by_the_id():
    wide = pd.DataFrame(np.random.default_rng(0).normal(size=(100, 13))).add_prefix("x")

    def model(rows):
        return np.tanh(rows.sum(axis=1))

    holdout = wide.assign(y=model(wide), key=[f"k{n}" for n in range(100)])
    alone, among = (
        cases(explained({"cases": ids}, {"data": {"id": "key"}}, model=model, holdout=holdout, train=False))
        for ids in (["k5"], ["k9", "k5"])
    )
    assert alone[0] == among[1] and alone[0]["estimator"] == "sampled"
    assert max(alone[0]["standard_errors"].values()) > 0


def test_a_letter_holds_no_other_case_and_a_manager_sees_none():
    holdout = HOLDOUT.assign(key=[f"person-{n:03}" for n in range(120)])
    readers = ["customer", {"name": "manager", "add": ["local_shap"]}, "governance"]
    spec = {"data": {"id": "key"}, "audiences": readers}
    found = explained({"cases": ["person-004", "person-077"]}, spec, holdout=holdout)
    first, second = Renderer(found.results).pages(found.results.readers[0])
    assert set(re.findall(r"person-\d+", first.body)) == {"person-004"}
    own = f"{abs(HOLDOUT.a[77]):.6g}"
    assert own in second.body and own not in first.body
    assert "person-" not in found.html("manager") + found.html("governance")


def test_the_lead_names_a_reason_in_the_direction_of_the_gap():
    rows = pd.DataFrame({"up": [0, 3], "also": [0, 2.5], "down": [0, 4]}, dtype=float)

    def model(rows):
        return 10 + rows.up + rows.also - rows.down

    options = {"cases": [2], "background": {"where": {"up": 0}, "synthetic": True}}
    spec = {
        "model": {"task": "regression"},
        "features": {"y": {"label": "Wait", "unit": "days"}, "up": {"label": "<b>{{x}}"}},
    }
    (letter,) = letters(
        explained(options, spec, model=model, holdout=rows.assign(y=[10.2, 11.3]), train=False)
    )
    assert "Why we estimated “Wait” at 11.5 days" in letter
    assert "Yours is 1.5 days higher, mainly because “<b>{{x}}” is 3 (+3.0)." in letter
    assert "Pulling the other way, “down” is 4 (−4.0)." in letter


def test_a_decision_lists_only_what_counted_against_the_person():
    holdout = HOLDOUT.assign(a=[3.0, -3.0] * 60, b=-1.5, colour="red")
    features = {"colour": {"label": "Paint", "values": {"red": "crimson"}}}
    found = explained(
        {"cases": [1, 2]}, {"model": {"decision": DECISION}, "features": features}, holdout=holdout
    )
    refused, accepted = letters(found)
    assert "Why the result is “refused”" in refused and "Why the result is “accepted”" in accepted
    listed = refused.split("largest first:")[1].split("For a comparison")[0]
    assert listed.startswith(" “a” is 3“Paint” is crimson") and "“b”" not in listed
    assert "“Paint” counted against you, but not enough" in accepted


@pytest.mark.parametrize(
    ("task", "estimator", "heading"),
    [
        ("binary", None, "Why we put the chance of “y: yes” at"),
        ("binary", LinearSVC(), "Why our score for “y: yes” is"),
        ("multiclass", HistGradientBoostingClassifier(max_iter=5), "“y: mid”"),
        ("regression", DummyRegressor(), "This letter describes an unreliable model."),
    ],
)
def test_shown_parts_add_up_for_each_kind_of_model(task, estimator, heading):
    train, holdout = table(300, 1, task), table(300, 2, task)
    holdout.loc[::3, "b"] = np.nan
    found = explained(model=fitted(train, estimator), train=train, holdout=holdout)
    assert heading in letters(found)[0]
    for page, case in zip(Renderer(found.results).pages(found.results.readers[0]), cases(found), strict=True):
        assert case["base_value"] + sum(case["contributions"].values()) == pytest.approx(case["prediction"])
        *parts, total = (float(n.replace("−", "-")) for n in re.findall(r'class="num">([^<%]+)', page.body))
        assert sum(parts) == pytest.approx(total)
        assert not re.search(r"\b(nan|None)\b", text(page.body))


def test_a_score_and_its_cut_off_are_on_one_scale():
    train, holdout = table(300, 1, "binary"), table(600, 2, "binary")
    overconfident = fitted(train.assign(y=np.where(train.a > 0, "yes", "no")))
    spec = {"model": {"decision": DECISION | {"threshold": 0.305}}, "data": {"positive": "yes"}}
    for letter in letters(explained({}, spec, model=overconfident, train=train, holdout=holdout)):
        assert "out of 100. Under our rule, 30.5 or more means “refused”." in letter


def test_the_lead_accounts_for_small_details_that_undo_its_reason():
    rows = pd.DataFrame({"up": [0, 8], "p": [0, -2], "q": [0, -2], "r": [0, -3]}, dtype=float)
    options = {"cases": [2], "background": {"where": {"up": 0}, "synthetic": True}}
    objects = {"model": lambda rows: rows.sum(axis=1), "holdout": rows.assign(y=[0.1, 1.2]), "train": False}
    (letter,) = letters(explained(options, {"model": {"task": "regression"}}, **objects))
    assert "“up” is 8 (+8.0). Your other details together pull the other way (−7.0)." in letter


@pytest.mark.parametrize(
    ("rule", "background", "rival", "said"),
    [
        (False, True, 9, "another fair method gives different main reasons for this estimate."),
        (None, False, 9, "choice of comparison group gives different main reasons for this estimate."),
        (
            None,
            True,
            0,
            "may give different main reasons for this estimate, though “a” still does most to raise",
        ),
    ],
)
def test_a_letter_says_what_changes_its_reasons_and_what_stays(rule, background, rival, said):
    results = explained({"cases": [1]}, holdout=HOLDOUT.assign(a=4.0)).results
    (case,) = results.checks["local_shap"].result["cases"]
    case["other_rule"]["contributions"]["b"] = rival
    case["other_rule"]["survives"], case["other_background"]["survives"] = rule, background
    case["survives"] = rule if background else False
    assert said in text(Renderer(results).letter(results.readers[0], case))


def test_accuracy_is_not_quoted_bare_once_it_has_fallen():
    current = table(300, 3).assign(y=lambda rows: rows.y + 3)
    found = explained({}, {"audiences": ["customer", "manager"]}, holdout=table(300, 2), current=current)
    assert "It has done worse than this for more recent cases." in letters(found)[0]
    assert "Model audited on" in letters(found)[0]
    assert "On the current data it does worse than this." in found.html("manager")


def test_a_large_step_does_not_round_a_small_estimate_away():
    rows = pd.DataFrame({"x": [180.0, 4.0]})
    options = {"cases": [2], "background": {"where": {"x": 180}, "synthetic": True}}
    objects = {"model": lambda rows: rows.x, "holdout": rows.assign(y=[180.5, 4.5]), "train": False}
    (letter,) = letters(explained(options, {"model": {"task": "regression"}}, **objects))
    assert "Why we estimated “y” at 4 " in letter and "Yours is 176 lower" in letter


def test_true_and_false_stay_yes_and_no_when_the_model_takes_numbers():
    rows = table().drop(columns="colour").assign(b=lambda rows: rows.b > 0)
    model = LinearRegression().fit(rows[["a", "b"]], rows.y)
    for holdout in (rows, rows.astype({"b": str})):
        letter = run({"audiences": ["customer"]}, model=model, holdout=holdout, train=False).html("customer")
        assert re.search("b: <b>(yes|no)</b>", letter)
