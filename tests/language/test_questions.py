from pathlib import Path
from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

from audit.language.kinds import Kind
from audit.language.questions import classify

ANSWERED = ("reliance", "case", "performance")


def labelled():
    """The model-labelled development questions, by kind."""
    kinds = {}
    for line in Path(__file__).with_name("questions.txt").read_text(encoding="utf-8").splitlines()[1:]:
        if line.startswith("["):
            texts = kinds.setdefault(line.strip("[]"), [])
        else:
            texts.append(line)
    return kinds


QUESTIONS = labelled()
CAUSAL = [text for text in QUESTIONS["causal"] if classify(text) == "causal"]


def test_no_causal_question_is_answered():
    assert [text for text in QUESTIONS["causal"] if classify(text) in ANSWERED] == []


@pytest.mark.parametrize("kind", get_args(Kind))
def test_most_questions_get_their_kind(kind):
    missed = [text for text in QUESTIONS[kind] if classify(text) != kind]
    assert len(missed) <= 0.06 * len(QUESTIONS[kind]), missed


@pytest.mark.parametrize("remark", ["The model relies on tenure.", "I know the model is accurate."])
def test_a_remark_about_the_model_never_gets_a_causal_question_answered(remark):
    assert [text for text in CAUSAL if classify(f"{remark} {text}") in ANSWERED] == []


@given(st.sampled_from([text for texts in QUESTIONS.values() for text in texts]))
def test_case_spacing_and_apostrophes_do_not_matter(text):
    assert classify(f"  {text.upper().replace(' ', '   ').replace(chr(39), '’')}\n") == classify(text)


@given(st.text(max_size=300))
def test_any_text_gets_a_kind(text):
    assert classify(text) in get_args(Kind)


@pytest.mark.parametrize("text", ["", "???", "模型准确吗", "12345"])
def test_text_without_english_is_unclear(text):
    assert classify(text) == "unclear"
