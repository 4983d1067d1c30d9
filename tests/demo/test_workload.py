import pytest

import audit
from audit.demo.write import write_demo


def test_the_demo_tells_the_whole_story(tmp_path):
    result = audit.run(write_demo("workload", tmp_path / "demo"))
    found = {name: check.result for name, check in result.checks.items()}
    assert [item["mean"] for item in found["permutation"]["importances"]] == pytest.approx([45, 20, 5])
    assert found["alternatives"]["alternatives"][0]["importances"] == pytest.approx({"x1": 0, "x2": 45})
    (busy,) = found["local_shap"]["cases"]
    idle = busy["other_background"]
    assert [busy["base_value"], *busy["contributions"].values()] == pytest.approx([4.5, 3, 1.5])
    assert busy["other_rule"]["contributions"] == pytest.approx({"x1": 2.25, "x2": 2.25})
    assert [idle["base_value"], *idle["contributions"].values()] == pytest.approx([0, 6, 3])
    assert [claim["verdict"] for claim in found["claims"]["claims"]] == ["model_only", "unsupported"]

    result.write(tmp_path / "reports", formats=["html"])
    page = (tmp_path / "reports" / "developer.html").read_text(encoding="utf-8")
    for shown in ("Refit without “Index 1”", "Effect on the prediction", "This model only", "You can say:"):
        assert shown in page
