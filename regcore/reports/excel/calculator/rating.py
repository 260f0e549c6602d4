"""The calculator's rating table. The price is a product of its cells, for anyone to tick."""

import numpy as np

from regcore.reports.excel import cells
from regcore.reports.excel.calculator.drivers import Drivers
from regcore.reports.excel.cells import Formula, Value, format_like, reference
from regcore.reports.excel.page import Page
from regcore.results.pricing import BASE_RATE, relativities
from regcore.stats.model import Model
from regcore.stats.tariff import tariff_of
from regcore.wording import rounded

_RELATIVITY = "0.0000"


def write_rating(page: Page, model: Model, drivers: Drivers, exposure: str, is_known: str) -> str:
    """The case's own lines, and under them the whole table. Gives the address of the price."""
    base, ratings = model.once(tariff_of)
    rate = float(relativities(model, base)[0, 0])
    amount = _as_printed(rate)
    _heading(page, "How the price is made", "Multiplier")
    first = page.row
    table = first + len(ratings) + bool(exposure) + 5  # the row of its base rate
    _line(page, BASE_RATE, Formula(_number(reference(page.sheet, table, 2))), amount, "")
    table += 1
    for rating in ratings:
        values, levels = (reference(page.sheet, table, at, len(rating.effects)) for at in (2, 3))
        line, multiple = drivers.line(rating), drivers.multiple(rating)
        found = _number(f"INDEX({values},{line})") + (multiple and f"^({multiple})")
        _line(page, rating.name, Formula(found), _RELATIVITY, Formula(f"INDEX({levels},{line})"))
        table += len(rating.effects)
    if exposure:
        given = f'IF(TRIM({exposure}&"")="",1,IF(N({exposure})>0,{exposure},NA()))'
        _line(page, model.design.options.exposure, Formula(given), "General", "the exposure")
    multipliers = reference(page.sheet, first, 2, page.row - first)
    product = Formula(f"IF({is_known},PRODUCT({multipliers}),NA())")
    _line(page, model.design.response.name, product, amount, "all of these multiplied together")
    price = reference(page.sheet, page.row - 1, 2)

    _heading(page, "Rating table", "Relativity")
    _line(page, BASE_RATE, rate, amount, "")
    for rating in ratings:
        for label, value in zip(
            rating.labels, relativities(model, rating)[0].tolist(), strict=True
        ):
            _line(page, rating.name, value, _as_printed(value), label)
    return price


def _as_printed(value: float) -> str:
    return format_like(rounded(np.nan_to_num(value), 5), thousands=True)


def _number(cell: str) -> str:
    """A level with no relativity has an empty cell, which must not count as 0."""
    return f"IF(ISNUMBER({cell}),{cell},NA())"


def _heading(page: Page, title: str, figure: str) -> None:
    page.gap()
    page.paragraph(title, cells.HEADING)
    page.line(
        ("Term", cells.TEXT_HEAD),
        (figure, cells.NUMBER_HEAD),
        ("Level", cells.TEXT_HEAD),
        stretch=True,
    )


def _line(page: Page, term: str, value: Value, number_format: str, level: Value) -> None:
    page.line(
        (term, cells.TEXT), (value, cells.NUMBER, number_format), (level, cells.TEXT), stretch=True
    )
