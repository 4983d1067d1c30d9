import pytest

from audit.language.mentions import looked_for, mentioned, partly_named

LABELS = {"dep_delay": "Departure delay", "delay": "delay", "tenureMonths": "tenureMonths", "a": "a"}
LABELS |= {"age": "age", "x1": "Workload index 1", "x2": "Workload index 2", "city": "city"}
NAMES = {column: (column, label) for column, label in LABELS.items()}


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("Do departure delays matter?", ["dep_delay"]),
        ("Is delay or DEP_DELAY used?", ["delay", "dep_delay"]),
        ("tenure months, by cities", ["tenureMonths", "city"]),
        ("workload index 2 or x1?", ["x2", "x1"]),
        ("Is a manager's average wage used?", []),
        ("Does it use a or age?", ["a", "age"]),
    ],
)
def test_columns_are_found_by_name_or_label(text, columns):
    assert mentioned(text, NAMES) == columns


@pytest.mark.parametrize(
    ("text", "phrases"),
    [
        ("Does it use age or post code?", ["age", "post code"]),
        ("Does the model rely more on price than on the weather?", ["price", "weather"]),
        ("Is gender a factor in the score?", ["gender"]),
        ("Does it take the season into account?", ["season"]),
        ("What does the model rely on most?", []),
        ("Which inputs does it use to predict churn?", []),
        ("What are the most important features?", []),
    ],
)
def test_what_a_question_looks_for(text, phrases):
    assert looked_for(text) == phrases


def test_part_of_a_name():
    assert partly_named("workload", NAMES) == ["x1", "x2"]
    assert partly_named("tenure years", NAMES) == []
