import json

import jsonschema
import numpy as np
import pandas as pd
import pytest
import skops.io
import xgboost
import yaml
from sklearn.linear_model import LinearRegression

from tests.helpers import cli, fitted, table


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def drafted(tmp_path, model, holdout, *flags):
    holdout.to_csv("holdout.csv", index=False)
    result = cli("init", model, "holdout.csv", "--target", "y", *flags)
    assert result.exit_code == 0, result.text
    spec = yaml.safe_load((tmp_path / "audit.yaml").read_bytes())
    jsonschema.validate(spec, json.loads((tmp_path / "audit.schema.json").read_bytes()))
    assert cli("run", "audit.yaml", "--format", "json", *set(flags) & {"--trust-code"}).exit_code == 3
    return spec, result.text


def test_it_finds_the_roles_and_groups_and_declares_no_timing(tmp_path):
    frame = table(200).assign(twin=lambda f: f.a * 2 + f.noise / 10)
    skops.io.dump(fitted(frame), "model.skops")
    extra = {"Order no": [f"A{n:03}" for n in range(200)], "placed": pd.date_range("2026-01-01", periods=200)}
    spec, _ = drafted(tmp_path, "model.skops", frame.assign(**extra, shopId=np.arange(200) % 9))
    assert spec["model"] == {"path": "model.skops", "task": "regression", "purpose": None}
    assert [spec["data"][role] for role in ("id", "time", "entity")] == ["Order no", "placed", None]
    assert "perhaps shopId" in (tmp_path / "audit.yaml").read_text()
    assert [sorted(group) for group in spec["groups"].values()] == [["a", "twin"]]
    assert {name: keys.get("available") for name, keys in spec["features"].items()} == dict.fromkeys(frame)
    assert "available" not in spec["data"]


def test_odd_names_survive(tmp_path):
    names = ["null", "a: b #c", "{{x}}", "年齢", "007", "yes", 'say "no"']
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(90, 7)), columns=names)
    frame["y"] = frame.sum(axis=1)
    skops.io.dump(LinearRegression().fit(frame[names], frame.y), "model.skops")
    assert list(drafted(tmp_path, "model.skops", frame)[0]["features"]) == ["y", *names]


def test_an_order_of_inputs_or_classes_is_never_guessed_in_silence(tmp_path):
    frame = table(300, task="binary").drop(columns="colour")
    model = xgboost.XGBClassifier(n_estimators=5).fit(frame[["a", "b", "noise"]].to_numpy(), frame.y == "yes")
    model.save_model("model.json")
    spec, said = drafted(tmp_path, "model.json", frame.assign(id=range(300)))
    assert (spec["model"]["inputs"], spec["model"]["classes"]) == (["a", "b", "noise"], ["no", "yes"])
    assert "Check model.inputs" in said
    assert "Check model.classes" in said
    assert (tmp_path / "audit.yaml").read_text().count("GUESSED") == 2

    frame.assign(spare=1.5).to_csv("wide.csv", index=False)
    refused = cli("init", "model.json", "wide.csv", "--target", "y", "--out", "other.yaml")
    assert (refused.exit_code, "--inputs" in refused.text) == (2, True)
    assert not (tmp_path / "other.yaml").exists()


def test_scores_and_functions(tmp_path):
    frame = table(200, task="binary")
    assert drafted(tmp_path, "a", frame, "--scores")[0]["model"]["scores"] == "a"
    (tmp_path / "audit.yaml").unlink()
    (tmp_path / "drafted_rule.py").write_text(
        "def predict(rows):\n    return 1 / (1 + 3.0 ** (0.5 - rows.a))\n"
    )
    spec, _ = drafted(tmp_path, "drafted_rule:predict", frame, "--trust-code")
    assert (spec["model"]["import"], spec["data"]["positive"]) == ("drafted_rule:predict", "yes")


def test_it_never_overwrites(tmp_path):
    (tmp_path / "audit.yaml").write_text("mine")
    result = cli("init", "model.skops", "holdout.csv", "--target", "y")
    assert (result.exit_code, (tmp_path / "audit.yaml").read_text()) == (2, "mine")
    assert "never overwritten" in result.text


def test_a_score_that_is_high_for_the_first_class_needs_that_class_named(tmp_path):
    holdout = table(task="binary").assign(score=lambda rows: 600 - 50 * rows.a)
    holdout.to_csv("holdout.csv", index=False)
    refused = cli("init", "score", "holdout.csv", "--target", "y", "--scores")
    assert refused.exit_code == 2
    assert "set --positive" in refused.text
    drafted(tmp_path, "score", holdout, "--scores", "--positive", "no")
