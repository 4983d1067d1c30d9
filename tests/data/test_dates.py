import pandas as pd
import pytest

from audit.columns import Column
from audit.errors import InputError

WHEN = Column("when", "time")


@pytest.mark.parametrize(
    "form",
    [
        "%Y-%m-%d %H:%M",
        "%Y-%m-%dT%H:%M:%S.%fZ",
        "%Y/%m/%d %H:%M:%S",
        "%d/%m/%Y %H:%M",
        "%m/%d/%Y %I:%M:%S %p",
        "%d.%m.%y %H:%M",
        "%d-%b-%Y %H:%M",
        "%B %d, %Y %I:%M %p",
        "%a, %d %b %Y %H:%M:%S GMT",
    ],
)
def test_spellings(cells, form):
    moments = pd.to_datetime(["2024-02-01 00:05", "1999-12-31 12:30", "2024-03-04 23:59"])
    assert cells(moments.strftime(form), WHEN).frame["when"].tolist() == moments.tolist()


def test_two_readings_need_the_option(cells):
    typed = ["01/01/2024", "01/02/2024"]
    with pytest.raises(InputError, match=r"line 3, column 'when'.*data\.dates"):
        cells(typed, WHEN)
    assert cells(typed, WHEN, dates="day-first").frame["when"][1] == pd.Timestamp(2024, 2, 1)
    assert cells(typed, WHEN, dates="month-first").frame["when"][1] == pd.Timestamp(2024, 1, 2)


@pytest.mark.parametrize(
    "typed", [["13/01/2024", "01/13/2024"], ["2024-01-01", "2024-02-30"], ["2024-01-01", "soon"]]
)
def test_a_cell_that_is_no_date_is_refused(cells, typed):
    with pytest.raises(InputError, match=r"line 3.*not a date"):
        cells(typed, WHEN)


@pytest.mark.parametrize("first", ["2024-03-01T10:00:00+02:00", "1 Mar 2024 10:00 +0200"])
def test_offsets_go_to_utc(cells, first):
    read = cells([first, "2024-03-01T02:30:00-05:30"], WHEN).frame["when"]
    assert read.tolist() == [pd.Timestamp("2024-03-01 08:00")] * 2


@pytest.mark.parametrize("typed", [["2007", "2009"], ["2024.5", "2024.1"], ["20240101", "20249999"]])
def test_plain_numbers_stay_numbers(cells, typed):
    assert cells(typed, WHEN).frame["when"].tolist() == [float(cell) for cell in typed]


def test_eight_digits_can_be_dates(cells):
    assert cells(["20240131"], WHEN).frame["when"][0] == pd.Timestamp(2024, 1, 31)
