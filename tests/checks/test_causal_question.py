import numpy as np
import pytest
from scipy import optimize, stats
from sklearn.dummy import DummyRegressor

from audit.errors import InputError
from tests.helpers import codes, fitted, merged, run, table

CAUSAL = "Would raising b reduce y?"


def audit_of(questions, spec=None, task="regression", **inputs):
    base = {"audiences": ["manager"], "checks": {"causal_question": {"questions": questions}}}
    return run(merged(base, spec or {}), task, **inputs)


def answers(*args, **kwargs):
    check = audit_of(*args, **kwargs).checks["causal_question"]
    assert check.ran, check.reason
    return check.result["questions"]


def t_test_rows(effect):
    def power(n):
        return stats.nct.sf(stats.t.ppf(0.975, 2 * n - 2), 2 * n - 2, effect * np.sqrt(n / 2))

    return optimize.brentq(lambda n: power(n) - 0.8, 8 / effect**2, 30 / effect**2)


def test_a_causal_question_is_a_note_with_a_trial_and_no_importance():
    spec = {"data": {"noun": "flight"}, "features": {"y": {"label": "Delay", "unit": "minutes"}}}
    done = audit_of([{"text": CAUSAL, "detectable_change": 0.25}, "Thoughts?"], spec)
    check = done.checks["causal_question"]
    assert check.status == "pass"
    assert codes(check) == {"causal-question": "note", "question-unclear": "note"}
    causal, unclear = check.result["questions"]
    rows = causal["trial"]["rows_per_group"]
    assert rows == pytest.approx(t_test_rows(0.25 / table(seed=2).y.std()), abs=1.1)
    assert f"about {-(-rows // 10) * 10} flights in each group" in causal["answer"]
    assert "0.25 minutes in “Delay” (80% power, 5% level)" in causal["answer"]
    assert "own size" not in causal["answer"]
    assert "default" in unclear["answer"] and "own size" in unclear["answer"]
    for question in (causal, unclear):
        assert "cannot tell you" in question["answer"] and "relies" not in question["answer"]


def test_weights_set_the_spread():
    holdout = table(seed=2).assign(w=lambda frame: np.where(frame.y.abs() > 2, 5, 1))
    [found] = answers(
        [{"text": CAUSAL, "detectable_change": 0.2}], {"data": {"weight": "w"}}, holdout=holdout
    )
    spread = holdout.y.repeat(holdout.w).std()
    assert found["trial"]["rows_per_group"] == pytest.approx(t_test_rows(0.2 / spread), rel=0.005)


def test_copies_of_one_entity_add_nothing_to_a_trial():
    single = table(seed=2).assign(person=range(600))
    question = [{"text": CAUSAL, "detectable_change": 0.2}]
    [alone] = answers(question, holdout=single)
    [copied] = answers(question, {"data": {"entity": "person"}}, holdout=single.loc[single.index.repeat(3)])
    assert copied["trial"]["entities_per_group"] == pytest.approx(alone["trial"]["rows_per_group"], abs=2)
    assert copied["trial"]["rows_per_group"] == 3 * copied["trial"]["entities_per_group"]
    assert "same “person” together" in copied["answer"]


@pytest.mark.parametrize(("task", "level"), [("binary", "yes"), ("multiclass", "low")])
def test_a_class_is_sized_from_its_share(task, level):
    done = audit_of([{"text": CAUSAL, "detectable_change": 0.05}], {"data": {"positive": level}}, task)
    result, rate = done.checks["causal_question"].result, (table(seed=2, task=task).y == level).mean()
    assert result["outcome"]["rate"] == pytest.approx(rate)
    arcsine = 2 * np.arcsin(np.sqrt(rate + 0.05)) - 2 * np.arcsin(np.sqrt(rate))
    [found] = result["questions"]
    assert found["trial"]["rows_per_group"] == pytest.approx(t_test_rows(arcsine), rel=0.01)
    assert f"5 percentage points in the share with “y: {level}”" in found["answer"]


def test_the_trial_assigns_only_what_can_be_assigned():
    spec = {"features": {"colour": {"protected": True}, "noise": {"available": "after"}}}
    texts = ["Does colour cause y?", "Would less noise cut y?", "Why did y fall?", "How accurate is it?"]
    protected, late, past, accuracy = (found["answer"] for found in answers(texts, spec))
    assert "“colour” cannot be assigned" in protected and "“noise” cannot be assigned" in late
    assert "cannot replay the past" in past and "one change at a time" in past
    assert "flatter" in accuracy


def test_reliance_is_answered_for_what_the_question_names():
    texts = ["What does the model rely on?", "Does it use noise?", "Does it use postcode or region?"]
    texts += ["Does the model rely on the pair?", "Does the model use b?"]
    found = answers(texts, {"groups": {"pair": ["a", "b"]}}, holdout=table(seed=2).assign(region="north"))
    assert {question["kind"] for question in found} == {"reliance"}
    leading, noise, absent, group, member = (question["answer"] for question in found)
    assert "“pair”" in leading and "noise" not in leading
    assert "not shown to predict better" in noise
    assert "“region” is not among the model's inputs" in absent and "is named “postcode”" in absent
    assert "the group “pair”, more than on anything else" in group
    assert "“b” and “a” taken together" in member


def test_an_input_that_is_not_recognised_is_not_passed_over_in_silence():
    [found] = answers(["Is the model blind to seasonality?"])
    assert found["answer"].startswith("The question names no input")


def test_performance_says_what_its_figure_covers():
    done = audit_of(["How accurate is the model?", "Is the model accurate for the red ones?"])
    overall, part = (found["answer"] for found in done.checks["causal_question"].result["questions"])
    assert overall.startswith(done.checks["performance"].plain.summary) and "600 cases" in overall
    assert part.startswith("What follows is only the model's overall record")


def test_a_case_question_is_sent_to_its_letter():
    [found] = answers(["Why was case 412 flagged?"])
    assert (found["kind"], found["trial"]) == ("case", None)
    assert "letter" in found["answer"] and "412" not in found["answer"]


def test_a_stated_kind_wins_but_the_caution_stays():
    stated = [{"text": CAUSAL, "kind": "reliance"}, {"text": "How accurate is it?", "kind": "Causal"}]
    check = audit_of(stated).checks["causal_question"]
    overruled, causal = check.result["questions"]
    assert (overruled["kind"], overruled["read_as"], causal["kind"]) == ("reliance", "causal", "causal")
    assert overruled["answer"].startswith("This reads as asking what a change would do")
    assert "relies on “b”" in overruled["answer"] and causal["trial"]
    assert codes(check)["question-reads-causal"] == "note"


def test_answers_about_a_useless_model_say_so():
    model = fitted(table(seed=1), DummyRegressor())
    for found in answers(["Does it use b?", "Is it any good?"], model=model):
        assert found["answer"].startswith("The model was not shown to predict better than a constant.")


def test_what_was_not_measured_is_not_answered():
    holdout = table(seed=2).assign(y=1.0, guess=lambda frame: frame.a)
    texts = [CAUSAL, "What does the model use?", "How accurate is it?"]
    causal, *others = answers(
        texts, {"model": {"scores": "guess", "task": "regression"}}, holdout=holdout, train=False
    )
    assert causal["trial"] is None and "never varies" in causal["answer"]
    assert all("could not measure" in found["answer"] for found in others)


def test_with_no_questions_it_states_its_scope():
    check = run({"audiences": ["manager"]}).checks["causal_question"]
    assert codes(check) == {} and check.result["questions"] == []
    assert "not what would happen" in check.plain.summary


@pytest.mark.parametrize(
    ("question", "key"),
    [
        ({"text": CAUSAL, "detectable_change": 5}, "detectable_change"),
        ({"text": CAUSAL, "detectable_change": 1e-300}, "detectable_change"),
        ({"text": CAUSAL, "detectable_change": 0}, "detectable_change"),
        ({"text": CAUSAL, "kind": "casual"}, "kind"),
        ({"text": "why " * 300}, "text"),
    ],
)
def test_bad_options_are_refused_with_their_place(question, key):
    with pytest.raises(InputError) as refusal:
        audit_of([question], task="binary")
    assert key in refusal.value.place


def test_the_page_shows_each_question_as_text():
    page = audit_of(["Should we raise <i>b</i>?"]).html("manager")
    assert '<div class="question"><p><b>Should we raise &lt;i&gt;b&lt;/i&gt;?</b> This audit cannot' in page


def test_a_question_of_fairness_gets_the_groups_and_no_trial():
    holdout = table(seed=2).assign(y=lambda rows: rows.y + 3 * (rows.colour == "red"), side=["l", "r"] * 300)
    spec = {"features": {"colour": {"protected": True}, "side": {"protected": True}}}
    fair, pay = answers(["Is the model fair?", "Would fair pay reduce churn?"], spec, holdout=holdout)
    assert "Results differ by “colour”. No large gap was shown by “side”." in fair["answer"]
    assert fair["answer"].endswith("The model takes “colour” as input.")
    assert fair["trial"] is None and pay["trial"] and "differ" not in pay["answer"]
    assert "were not compared" in answers(["Is it fair to women?"])[0]["answer"]


def test_a_question_of_the_present_is_answered_from_the_current_rows():
    question, current = ["Is it still accurate today?"], table(300, 3).assign(y=lambda rows: rows.y + 3)
    error = (fitted(table(seed=1)).predict(current.drop(columns="y")) - current.y).abs().mean()
    answer = answers(question, current=current)[0]["answer"]
    assert "the model does worse" in answer and answer.endswith(f"to {error:.2f}.")
    assert "cannot tell you" in answers(question, current=current.drop(columns="y"))[0]["answer"]


def test_how_often_it_is_wrong_stands_beside_the_commonest_outcome():
    spec = {"model": {"decision": {"threshold": 0.5, "adverse": "above"}}, "data": {"positive": "yes"}}
    rows = table(seed=2, task="binary")
    wrong = (fitted(table(seed=1, task="binary")).predict(rows.drop(columns="y")) != rows.y).mean()
    answer = answers(["How often is it wrong?"], spec, "binary")[0]["answer"]
    assert answer.startswith(f"It is wrong for {wrong:.1%} of cases. Always choosing the commonest")


def test_an_answered_question_is_not_counted_as_unplaced():
    current = table(seed=3).assign(a=lambda rows: rows.a + 2)
    check = audit_of(["Is the model fair?", "Has the data drifted?"], current=current).checks[
        "causal_question"
    ]
    assert codes(check) == {} and "cannot answer" not in check.headline
    assert "differs in “a”" in check.result["questions"][1]["answer"]
    assert codes(audit_of(["Has the data drifted?"]).checks["causal_question"]) == {
        "question-unclear": "note"
    }


def test_with_scores_alone_it_does_not_promise_what_the_model_relies_on():
    holdout = table().assign(score=lambda rows: rows.a + rows.b)
    check = audit_of([], {"model": {"scores": "score"}}, holdout=holdout).checks["causal_question"]
    assert "relies" not in check.result["scope"] + check.plain.summary
    assert "relies" in audit_of([]).checks["causal_question"].plain.summary


def test_an_unclear_question_keeps_its_caution_when_another_check_answers_it():
    for question in answers(["Is the model fair?", "Has the data drifted?"], current=table(seed=3)):
        assert question["kind"] == "unclear" and "what a change would do" in question["answer"]
