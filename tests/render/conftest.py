"""Two audits written in full, for the tests that examine their pages."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

import audit
from tests.helpers import fitted, project, table
from tests.render.samples import HOSTILE, READERS


@pytest.fixture(scope="session")
def awkward(tmp_path_factory, pango):
    """Every check is on, and every text that a user can choose is awkward."""
    folder = tmp_path_factory.mktemp("awkward")
    levels = dict(zip(["red", "green", "blue"], HOSTILE[1:4], strict=True))
    train, holdout = (table(400, seed, "binary").replace({"colour": levels}) for seed in (1, 2))
    holdout["id"] = ["../up", "CON", "Case", "case", *(f"n{number}" for number in range(396))]
    trial = pd.DataFrame({"arm": np.arange(400) % 2, "y": train.y})
    trial.to_csv(folder / "trial.csv", index=False)
    spec = {
        "title": " ".join(HOSTILE),
        "model": {"purpose": HOSTILE[4], "decision": {"threshold": 0.5, "adverse": "above"}},
        "data": {"id": "id", "positive": "yes", "current": "holdout.csv"},
        "features": {
            "a": {"label": HOSTILE[0], "changeable": True, "available": "after"},
            "b": {"label": "An_unbroken_label_" * 5, "unit": HOSTILE[2]},
            "colour": {"label": HOSTILE[5], "protected": True},
        },
        "audiences": READERS,
        "checks": {
            "local_shap": {"cases": ["../up", "CON", "Case", "case"]},
            "alternatives": {},
            "priors": {"ranking": ["b", "a"], "irrelevant": ["colour"]},
            "claims": {"statements": ["The model does not use noise.", HOSTILE[4]]},
            "causal_question": {"questions": [f"Should we raise {HOSTILE[4]}?"]},
            "effect": {
                "studies": [{"file": "trial.csv", "treatment": "arm", "outcome": "y", "design": "randomized"}]
            },
        },
        "record": {"owner": HOSTILE[4], "approvers": HOSTILE[:2], "leakage": {"preprocessing": HOSTILE[2]}},
        "requirements": [{"name": HOSTILE[1], "metric": "recall", "min": 0.5, "by": "colour"}],
        "style": {"organisation": HOSTILE[1], "accent": "#ffd400", "paper": "letter"},
    }
    found = audit.run(project(folder, spec, train=train, holdout=holdout))
    assert not found.results.gaps
    found.write(folder / "out", "html,pdf,junit,markdown")
    return folder / "out"


@pytest.fixture(scope="session")
def wide(tmp_path_factory, pango):
    """Two hundred columns, many of them in pairs that move together."""
    folder, rng = tmp_path_factory.mktemp("wide"), np.random.default_rng(0)
    values = rng.normal(size=(1600, 200))
    values[:, 100:160] = values[:, :60] + values[:, 100:160] / 3
    frame = pd.DataFrame(values, columns=[f"measurement_{number}" for number in range(200)])
    frame["y"] = (values[:, :30] @ np.linspace(1, 0.1, 30) + rng.normal(size=1600) > 0).astype(int)
    train, holdout = frame[:1000], frame[1000:]
    spec = {"data": {"target": "y"}, "audiences": READERS}
    model = fitted(train, LogisticRegression(C=0.05))
    audit.run(spec, model=model, holdout=holdout, train=train).write(folder)
    return folder


@pytest.fixture(scope="session", params=["awkward", "wide"])
def written(request):
    return request.getfixturevalue(request.param)
