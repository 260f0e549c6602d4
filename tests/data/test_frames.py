import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from regcore.data.frames import read_frame
from regcore.data.grid import Grid
from regcore.data.options import ReadOptions
from regcore.data.reading import read_cases
from regcore.errors import SourceError
from tests.data.tables import HEADER, contents, from_range, records, values

DAYS = pd.to_datetime(["2026-03-14", None, "2026-03-19"])
SERIALS = [46095, None, 46100]


def read(frame):
    return read_frame(frame, ReadOptions())


@pytest.mark.parametrize("wrap", [dict, pd.DataFrame])
@pytest.mark.parametrize(
    ("column", "expected"),
    [
        ([1, None, "3"], [1, None, 3]),
        (np.array([1.5, np.nan, np.inf]), [1.5, None, None]),
        (np.ma.array([1, 2, 3], mask=[0, 1, 0]), [1, None, 3]),
        (pd.array([1, None, 3], dtype="Int64"), [1, None, 3]),
        (pd.array([True, None, False], dtype="boolean"), [1, None, 0]),
        (pd.array(["b", None, "a"], dtype="string"), ["b", None, "a"]),
        (pd.Categorical([10, None, 20]), ["10", None, "20"]),
        (DAYS, SERIALS),
        (list(DAYS), SERIALS),
        (DAYS.to_numpy(), SERIALS),
        (DAYS.tz_localize("+09:00"), SERIALS),
        (DAYS.to_period("D"), SERIALS),
        (DAYS - DAYS[0], [0, None, 5]),
    ],
)
def test_each_type_of_column(column, expected, wrap):
    assert values(read(wrap({"x": column})).column("x")) == expected


@pytest.mark.parametrize("wrap", [dict, pd.DataFrame])
def test_a_later_edit_does_not_reach_the_dataset(wrap):
    frame = wrap({"x": np.array([1.0, 5.0, 2.0])})
    dataset = read(frame)
    (frame["x"] if wrap is dict else frame.iloc)[0] = 99
    assert values(dataset.column("x")) == [1, 5, 2]


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        ({"x": [1, 2], "y": [1]}, "differ in length"),
        ({}, "no rows"),
        (pd.DataFrame({"x": []}), "no rows"),
        ({"x": np.ones((2, 2))}, "more than one dimension"),
    ],
)
def test_a_frame_that_is_no_table(frame, message):
    with pytest.raises(SourceError, match=message):
        read(frame)


def test_new_cases_are_read_by_header_or_else_by_position():
    like = from_range([HEADER, *records()]).columns[:2]

    def cases(rows):
        return contents(read_cases(Grid.from_rows(rows), like, ReadOptions()))

    assert cases([["spend", "Store"], ["12", "North"], [None, 7]]) == [[12, "North"], [None, "7"]]
    assert cases([["North", 12]]) == [["North", 12]]
    with pytest.raises(SourceError, match="exactly these columns: Store and Spend"):
        cases([[1, 2, 3]])


def test_reading_a_range_loads_no_file_reader():
    script = "import sys, regcore.data.reading; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert {"pandas", "python_calamine", "openpyxl", "charset_normalizer"}.isdisjoint(loaded)


@pytest.mark.parametrize("dtype", ["category", "str"])
@pytest.mark.parametrize(
    "odd", ["s07", "S07 ", "S07.", "n/a", "Total", "Q1 2024", "12", "Ö1", "a\nb", "s7", None]
)
def test_plain_codes_are_read_as_any_other_texts_are(odd, dtype):
    texts = [*[f"S{n:02}" for n in range(30, 0, -1)] * 3, odd]
    sales = np.r_[np.arange(90.0), 4005]
    quick, general = (
        read_frame({"Store": column, "Sales": sales}, ReadOptions())
        for column in (pd.Series(texts, dtype=dtype), texts)
    )
    assert quick.columns[0].levels == general.columns[0].levels
    assert quick.columns[0].values == pytest.approx(general.columns[0].values, nan_ok=True)
