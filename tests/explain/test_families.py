"""On random models of every family, the public functions give what the model's own `predict` gives."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression, Ridge

from audit.explain import partial_dependence, permutation_importance, shap_values
from audit.models import probes
from audit.models.probes import choice
from tests.explain.oracles import brute_force_shapley
from tests.models.probes import zoo

FAMILIES = zoo.FAMILIES | {"linear": lambda classifies, _: LogisticRegression() if classifies else Ridge()}


@pytest.fixture(autouse=True)
def shortcuts_on_small_jobs(monkeypatch):
    monkeypatch.setattr(probes, "SMALL_JOB", 0)
    monkeypatch.setattr(choice, "WORTH_KERNELS", 0)


def inputs_for(family, frame):
    """As much of the table, with its gaps and categories, as the family takes without an encoder."""
    if family == "catboost":
        return frame.astype(dict.fromkeys(zoo.LEVELLED, object)).fillna({"colour": "none"})
    if family in ("histogram", "xgboost", "lightgbm"):
        return frame
    return frame[zoo.NUMBERS].fillna(0) if family in ("boosting", "linear") else frame[zoo.NUMBERS]


@pytest.mark.parametrize("outcome", ["value", "two", "three"])
@pytest.mark.parametrize("piped", [False, True], ids=["alone", "in a pipeline"])
@pytest.mark.parametrize("family", FAMILIES)
@settings(max_examples=2)
@given(seed=st.integers(0, 10**6), depth=st.sampled_from([7, 3, 1]))
def test_a_shortcut_equals_the_general_path_and_brute_force(family, piped, outcome, seed, depth):
    (frame, outcomes), classifies = zoo.table(seed, rows=180), outcome != "value"
    frame, y = frame if piped else inputs_for(family, frame), outcomes[outcome]
    last = FAMILIES[family](classifies, depth)
    options = {"cat_features": zoo.LEVELLED} if family == "catboost" and not piped else {}
    model = (zoo.encoded(last) if piped else last).fit(frame[:140], y[:140], **options)
    rows, y = frame[140:], y[140:]

    def predict(table):
        table = table.astype(rows.dtypes)
        return model.predict_proba(table) if classifies else model.predict(table)

    def assert_close(found, wanted):
        np.testing.assert_allclose(found, wanted, rtol=0, atol=2e-5 if family == "xgboost" else 1e-9)

    path = "linear" if family == "linear" else "trees"
    loss = "brier" if classifies else None
    fast, slow = (permutation_importance(each, rows, y, loss=loss, repeats=2) for each in (model, predict))
    assert (fast.path.name, slow.path.name) == (path, "general"), fast.path.text
    assert_close([fast.mean, fast.high], [slow.mean, slow.high])

    fast, slow = (partial_dependence(each, rows, list(rows), points=5) for each in (model, predict))
    for name in rows:
        assert fast[name].path.name == path
        assert_close(fast[name].individual, slow[name].individual)

    found = shap_values(model, rows[:2], rows[2:6])
    wanted = brute_force_shapley(
        lambda table: predict(table).reshape(len(table), -1)[:, -1], rows[:2], rows[2:6]
    )
    assert (found.path.name, found.exact) == (path, True)
    assert_close(found.values, wanted)
