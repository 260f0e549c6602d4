import datetime as dt

import numpy as np
import pandas as pd
import pytest

import regcore

X = np.arange(24.0) % 7
Y = 50 + 3 * X + np.sin(np.arange(24))


def cells(data, model, code):
    return [finding.cells for finding in regcore.fit(data, model).findings if finding.code == code]


@pytest.mark.parametrize(
    ("y", "expected"),
    [
        (np.r_[Y[:20], 0, 0, 0, 0], [("B22:B25",)]),
        (np.r_[0, Y[:20], 0, 0, 0], []),
        (np.r_[np.sort(Y[:20])[::-1], 0, 0, 0, 0], []),
    ],
)
def test_zeros_that_only_close_a_table(y, expected):
    assert cells({"x": X, "y": y}, "y = x", "closing_zeros") == expected


def test_a_header_that_stands_over_two_columns():
    frame = pd.DataFrame(np.column_stack([X, X**2, Y]), columns=["x", "x", "y"])
    assert cells(frame, "y = x", "repeated_header") == [("A2:A25",)]
    assert cells(frame, "y = x + x (2)", "repeated_header") == []


@pytest.mark.parametrize(
    ("form", "expected"),
    [("1.{}5GB", [("A2:A25",)]), ("Mar {}", [("A2:A25",)]), ("S{:02}", []), ("v1.{}", [])],
)
def test_amounts_that_were_read_as_categories(form, expected):
    data = {"x": [form.format(n % 12) for n in range(24)], "y": Y}
    assert cells(data, "y = x", "amounts_as_categories") == expected


def test_a_refusal_names_the_category_that_takes_the_coefficients():
    with pytest.raises(regcore.FitError, match='"Spend" is read as 24 categories'):
        regcore.fit({"Spend": [f"{n}GB" for n in range(24)], "x": X, "y": Y}, "y = Spend + x")


@pytest.mark.parametrize(
    ("cell", "expected"), [(dt.time(8, 30), [("A5",)]), (0.25, []), (0.35, [])]
)
def test_a_time_among_hours(cell, expected):
    hours = (X + 4.5).tolist()
    hours[3] = cell
    assert cells({"x": hours, "y": Y}, "y = x", "times_among_numbers") == expected
