"""The main numbers of an audit, from scikit-learn and shap, as a script. It draws and writes no report.

It is told the sizes that the audit used, and leaves out all that the libraries have no call for.
"""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import shap
import xgboost
from sklearn import inspection, metrics


def main(folder: Path) -> None:
    sizes = json.loads((folder / "sizes.json").read_bytes())
    model = xgboost.XGBRegressor()
    model.load_model(folder / "model.ubj")
    holdout, train = (pd.read_csv(folder / f"{name}.csv") for name in ("holdout", "train"))
    columns = list(holdout.columns.drop("y"))
    x, y = holdout[columns].to_numpy(np.float32), holdout.y.to_numpy()
    seen, seen_y = train[columns].to_numpy(np.float32), train.y.to_numpy()

    def reliance(rows: np.ndarray, outcomes: np.ndarray, repeats: int) -> list[float]:
        loss = "neg_mean_squared_error"
        found = inspection.permutation_importance(model, rows, outcomes, scoring=loss, n_repeats=repeats)
        return found.importances_mean.tolist()

    def shapley(rows: np.ndarray, background: int) -> np.ndarray:
        masker = shap.maskers.Independent(seen[:background], max_samples=background)
        explainer = shap.TreeExplainer(model, masker, feature_perturbation="interventional")
        return explainer.shap_values(rows, check_additivity=False)

    errors, random = model.predict(x) - y, np.random.default_rng(0)
    resampled = [np.sqrt(np.mean(random.choice(errors, len(y)) ** 2)) for _ in range(sizes["resamples"])]
    rows = sizes["training_rows"]
    answers = {
        "rmse": metrics.root_mean_squared_error(y, y + errors),
        "interval": np.quantile(resampled, [0.025, 0.975]).tolist(),
        "permutation": reliance(x, y, sizes["repeats"]),
        "training": reliance(seen[:rows], seen_y[:rows], sizes["training_repeats"]),
        "shap": np.abs(shapley(x[: sizes["shap_rows"]], sizes["shap_background"])).mean(axis=0).tolist(),
        "cases": shapley(x[: sizes["cases"]], sizes["case_background"]).tolist(),
        "curves": [
            inspection.partial_dependence(
                model, x[: sizes["curve_rows"]], [at], custom_values={at: grid}, kind="both"
            ).average.tolist()
            for name, grid in sizes["grids"].items()
            for at in [columns.index(name)]
        ],
    }
    (folder / "answers.json").write_text(json.dumps(answers))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
