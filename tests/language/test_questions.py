from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

from audit.language.kinds import Kind
from audit.language.likeness import examples, fit
from audit.language.questions import by_rules, classify

ANSWERED = ("reliance", "case", "performance")


QUESTIONS = examples()
CAUSAL = [text for text in QUESTIONS["causal"] if by_rules(text) == "causal"]


def test_no_causal_question_is_answered():
    assert [text for text in QUESTIONS["causal"] if by_rules(text) in ANSWERED] == []


@pytest.mark.parametrize("kind", get_args(Kind))
def test_most_questions_get_their_kind(kind):
    missed = [text for text in QUESTIONS[kind] if by_rules(text) != kind]
    assert len(missed) <= 0.06 * len(QUESTIONS[kind]), missed


@pytest.mark.parametrize("remark", ["The model relies on tenure.", "I know the model is accurate."])
def test_a_remark_about_the_model_never_gets_a_causal_question_answered(remark):
    assert [text for text in CAUSAL if by_rules(f"{remark} {text}") in ANSWERED] == []


def test_the_second_opinion_recognises_causal_questions_that_it_was_not_fitted_on():
    model = fit({kind: [t for at, t in enumerate(texts) if at % 5] for kind, texts in QUESTIONS.items()})
    others = [text for kind in ANSWERED for text in QUESTIONS[kind][::5]]
    assert (model.predict(QUESTIONS["causal"][::5]) == "causal").mean() > 0.85
    assert (model.predict(others) == "causal").mean() < 0.2


@given(
    st.lists(
        st.sampled_from(sorted({word for text in QUESTIONS["case"] for word in text.split()})), max_size=12
    )
)
def test_the_second_opinion_gets_nothing_answered(words):
    text = " ".join(words)
    assert classify(text) in (by_rules(text), "causal", "unclear")


@given(st.sampled_from([text for texts in QUESTIONS.values() for text in texts]))
def test_case_spacing_and_apostrophes_do_not_matter(text):
    assert classify(f"  {text.upper().replace(' ', '   ').replace(chr(39), '’')}\n") == classify(text)


@given(st.text(max_size=300))
def test_any_text_gets_a_kind(text):
    assert classify(text) in get_args(Kind)


@pytest.mark.parametrize("text", ["", "???", "模型准确吗", "12345"])
def test_text_without_english_is_unclear(text):
    assert classify(text) == "unclear"
