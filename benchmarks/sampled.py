"""Shapley values of a probability. The error is the root mean square gap to brute force."""

from functools import cached_property, partial
from typing import Any

import numpy as np
import xgboost
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from audit.explain import shap_values
from benchmarks import subjects
from benchmarks.harness import Peer, Result, Size, agrees_with, note, race, timed

COLUMNS, MANY_COLUMNS, BACKGROUND, BUDGET = 14, 20, 100, 25_000


class Job:
    def __init__(self, size: Size, model: Any, cases: int, columns: int = COLUMNS) -> None:
        frame, y = subjects.table(size, columns)
        self.model, frame, _ = subjects.fitted(model, frame, 1 * (y > np.median(y)))
        self.cases, self.background = frame[: size.of(cases)], frame[-BACKGROUND:]
        self.rows = 0  # that `predict` has been asked for
        self.coalitions = 2 ** frame.shape[1]

    @cached_property
    def truth(self) -> np.ndarray:
        """From every coalition. The first row below checks this against shap's own brute force."""
        every = self.coalitions * BACKGROUND
        return shap_values(self.model, self.cases, self.background, budget=every).values.to_numpy()

    def predict(self, rows: Any) -> np.ndarray:
        self.rows += len(rows)
        return self.model.predict_proba(np.asarray(rows))[:, 1]

    def shap(self, kind: str, coalitions: int, cases: int | None = None) -> np.ndarray:
        import shap

        rows, background = self.cases[:cases].to_numpy(), self.background.to_numpy()
        if kind == "Kernel":
            explainer = shap.KernelExplainer(self.predict, background)
            return explainer.shap_values(rows, nsamples=coalitions, l1_reg=False, silent=True)
        masker = shap.maskers.Independent(background, max_samples=BACKGROUND)
        options = {"seed": 0} if kind == "Permutation" else {}
        explainer = getattr(shap, f"{kind}Explainer")(self.predict, masker, **options)
        return explainer(rows, max_evals=coalitions, batch_size=1000, silent=True).values

    def error(self, values: Any) -> float:
        return float(np.sqrt(np.mean(np.square(np.asarray(values) - self.truth))))

    def seconds_to(self, error: float, kind: str) -> float:
        """Double a peer's budget until it is as accurate, and interpolate."""
        self.shap(kind, 64, cases=1)  # compiles shap's own kernels
        ladder: list[tuple[float, float]] = []
        for coalitions in 2 ** np.arange(8, COLUMNS):
            values, seconds = timed(partial(self.shap, kind, int(coalitions)), runs=1)
            ladder.insert(0, (self.error(values), seconds))
            if ladder[0][0] <= error:
                break
        # A peer that never gets there is credited with its last time.
        return float(np.exp(np.interp(np.log(error), *np.log(ladder[:2]).T)))


def probability(size: Size) -> Result:
    job, few = Job(size, subjects.boosting(xgboost.XGBClassifier, size), cases=10), 2
    ours = partial(shap_values, job.model, job.cases, job.background, budget=job.coalitions * BACKGROUND)
    job.shap("Exact", job.coalitions, cases=1)  # compiles shap's own kernels
    peer = Peer(
        partial(job.shap, "Exact", job.coalitions, cases=few),
        agrees_with(ours().values[:few], 1e-5),
        few / len(job.cases),
    )
    title = (
        f"Shapley of a boosted classifier's probability: {job.cases.shape[1]} columns, {len(job.cases)} rows"
    )
    return race(f"{title}, exact", 10, ours, {f"shap's ExactExplainer, timed on {few} rows": peer})


def sampled_probability(size: Size) -> Result:
    job = Job(size, subjects.boosting(xgboost.XGBClassifier, size), cases=6, columns=MANY_COLUMNS)
    ours = partial(shap_values, job.model, job.cases, job.background, budget=BUDGET)
    error = job.error(ours().values)
    times = {kind: job.seconds_to(error, kind) for kind in ("Permutation", "Kernel")}
    note(", ".join(f"shap's {kind}Explainer: {seconds:.3g} s" for kind, seconds in times.items()))
    best = min(times, key=times.__getitem__)
    title = (
        f"Shapley of a boosted classifier's probability: {job.cases.shape[1]} columns, {len(job.cases)} rows"
    )
    peer = f"shap's {best}Explainer"
    return Result(f"{title}, to an error of {error:.2g}", timed(ours)[1], peer, times[best], 10)


def any_model(size: Size) -> Result:
    job = Job(size, make_pipeline(StandardScaler(), MLPClassifier(max_iter=30, random_state=0)), cases=20)
    theirs = job.error(job.shap("Permutation", BUDGET // BACKGROUND + 2 * COLUMNS))
    # Ours gets no more rows than shap spent, less those for the predictions of the table itself.
    spent = job.rows // len(job.cases)
    ours = shap_values(job.predict, job.cases, job.background, budget=spent - 2 * BACKGROUND)
    note(f"model rows a case: shap {spent:,}, ours {job.rows // len(job.cases) - spent:,}")
    title = f"Error of sampled Shapley: a neural net, {COLUMNS} columns, {spent:,} model rows a case"
    return Result(title, job.error(ours.values), "shap's PermutationExplainer", theirs, 2, unit="")


ROWS = {
    "shapley-probability": probability,
    "shapley-probability-sampled": sampled_probability,
    "shapley-sampled": any_model,
}
