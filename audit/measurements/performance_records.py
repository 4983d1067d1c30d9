"""What the performance check stores."""

from audit.about import Record


class Interval(Record):
    value: float
    low: float
    high: float


class Metric(Interval):
    name: str
    baseline: float | None
    train: float | None


class Residuals(Record):
    """Outcome minus estimate: its 10th, 50th and 90th percentile by band of estimates, and its histogram."""

    estimate: list[float]
    low: list[float]
    median: list[float]
    high: list[float]
    edges: list[float]
    shares: list[float]
    error_90: float
    too_low: float
    too_high: float
    """The shares of the estimates that are under and over the outcome."""


class Curves(Record):
    recall: list[float]
    false_positive_rate: list[float]
    precision: list[float]


class Observed(Record):
    observed: list[float]
    low: list[float]
    high: list[float]


class Bands(Observed):
    """The share with the outcome, from the lowest scores to the highest."""

    shares: list[float]


class Calibration(Observed):
    predicted: list[float]
    gap: float
    p_value: float


class ClassFigures(Record):
    name: str
    rows: int
    share: float
    recall: float | None


class Performance(Record):
    rows: int
    metrics: list[Metric]
    skill: Interval
    """0 is a constant's and 1 is perfect."""
    beats_baseline: bool
    calibrated: bool | None
    resamples: int
    train_rows: int | None
    residuals: Residuals | None = None
    curves: Curves | None = None
    bands: Bands | None = None
    calibration: Calibration | None = None
    classes: list[ClassFigures] = []

    @property
    def exact(self) -> bool:
        """Of a regression: whether its errors are only those of arithmetic."""
        error = self.metric("rmse")
        return error.value <= 1e-9 * (error.baseline or 0)

    def metric(self, name: str) -> Metric:
        return next(metric for metric in self.metrics if metric.name == name)
