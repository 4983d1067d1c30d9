from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from audit.language.claims import read_claim
from audit.language.claims_text import Glossary

LABELS = {
    "dep_delay": "Departure delay", "arr_delay": "Arrival delay", "air_time": "Time in the air",
    "carrier": "Airline", "distance": "Distance", "month": "Month", "sex": "Sex", "coaching": "Coaching",
}  # fmt: skip
NAMES = Glossary({name: (name, label) for name, label in LABELS.items()})
LINES = Path(__file__).with_name("claims.txt").read_text(encoding="utf-8").splitlines()
LABELLED = [tuple(line.split(" | ")) for line in LINES if not line.startswith("#")]
READ_WHOLE = [text for label, text in LABELLED if label not in ("-", "causal")]


def reading(text, names=NAMES):
    claim = read_claim(text, names, "arr_delay", "minutes")
    if claim is None:
        return "-"
    joint = "," if claim.kind in ("unused", "uses") else " "
    numbers = [f"{value:g}" for value in (claim.times, claim.value) if value]
    model = "model" if claim.of_model and claim.features else None
    parts = [
        claim.kind,
        joint.join(claim.features),
        claim.metric,
        claim.bound,
        *numbers,
        claim.direction,
        model,
    ]
    return " ".join(filter(None, parts))


@pytest.mark.parametrize(("label", "text"), LABELLED)
def test_no_sentence_gets_a_wrong_reading_that_could_be_supported(label, text):
    assert reading(text) in (label, "-", "causal")


def test_nearly_every_sentence_is_read_as_labelled():
    assert sum(reading(text) != label for label, text in LABELLED) <= 14


@given(
    st.sampled_from(READ_WHOLE),
    st.sampled_from(["not", "only", "rarely", "maybe", "in winter", "≠"]),
    st.data(),
)
def test_a_word_that_no_pattern_accounts_for_spoils_the_reading(text, extra, data):
    words = text.rstrip(".").split()
    words.insert(data.draw(st.integers(0, len(words))), extra)
    changed = reading(" ".join(words))
    assert changed in ("-", "causal") or (extra == "not" and changed.startswith("unused"))


@given(st.text(max_size=200))
def test_any_text_is_safe_to_read(text):
    assert reading(text) in ("-", "causal")


def test_names_that_look_like_grammar_or_hold_signs_are_found_whole():
    names = Glossary(
        {name: (name,) for name in ["a", "no claims", "Price ($)", "Price (€)", "年齢", "x1", "x10"]}
    )
    assert reading("The model does not use a.", names) == "unused a model"
    assert reading("The model uses no claims", names) == "uses no claims model"
    assert reading("Price (€) is more important than 年齢", names) == "comparison Price (€) 年齢"
    assert reading("x10 matters more than x1", names) == "comparison x10 x1"
    assert reading("The model ignores price", names) == "-"


def test_a_label_that_two_columns_share_names_neither():
    names = Glossary({"age_1": ("age_1", "Age"), "age_2": ("age_2", "Age")})
    assert reading("The model does not use age.", names) == "-"
