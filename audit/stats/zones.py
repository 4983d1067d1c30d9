"""Make the dates of two tables comparable."""

import pandas as pd


def without_zones(frame: pd.DataFrame) -> pd.DataFrame:
    """Dates with a zone become plain UTC, as the table reader gives them."""
    zoned = [str(name) for name, kind in frame.dtypes.items() if isinstance(kind, pd.DatetimeTZDtype)]
    return frame.assign(**{name: frame[name].dt.tz_convert(None) for name in zoned}) if zoned else frame
