"""The result of the `fairness` check."""

from audit.about import Record


class Figure(Record):
    value: float
    low: float
    high: float
    judged: bool
    """Whether enough rows stand behind it to compare it."""
    printable: bool
    """Whether enough stand behind it for a report to show it."""


class Group(Record):
    by: str
    """The column, or two joined by ×."""
    value: str
    label: str
    rows: int
    too_small: bool
    hidden: bool
    """So small that it has no figures, and reports do not name it."""
    outcome: float | None = None
    """The real share of the explained class, or the mean outcome."""
    selection_rate: float | None = None
    """The share given the favourable decision."""
    false_positive_rate: float | None = None
    false_negative_rate: float | None = None
    precision: float | None = None
    accuracy: float | None = None
    roc_auc: float | None = None
    calibration_gap: float | None = None
    mae: float | None = None
    bias: float | None = None
    figures: dict[str, Figure]
    """The same figures, with their 95% intervals."""


class Gap(Record):
    by: str
    columns: list[str]
    figure: str
    higher: str
    lower: str
    higher_value: float
    lower_value: float
    standard_error: float
    large: bool
    p_value: float
    """Corrected for every pair, figure and column."""
    confirmed: bool


class Proxy(Record):
    column: str
    input: str
    skill: float
    """2·AUC − 1 of the input alone, averaged over the column's groups."""


class Compared(Record):
    """A figure's name in the results, and the words for it."""

    name: str
    label: str
    notion: str
    form: str
    plain: str


class Fairness(Record):
    columns: dict[str, list[str]]
    """Each value of `by`, and the columns that it stands for."""
    compared: list[Compared]
    groups: list[Group]
    gaps: list[Gap]
    """One for each figure and value of `by`, the clearest first."""
    raised: list[str]
    """The values of `by` that get a finding: an intersection only for what neither column shows alone."""
    protected_inputs: list[str]
    proxies: list[Proxy]
    proxies_sought: list[str]
    """The protected columns for which inputs were searched."""
    uncrossed: list[str]
    """Pairs of columns that make too many groups."""
