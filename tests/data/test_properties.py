"""Seeded random tables: a clean one is read whole, and a dressed-up one gives the same fit."""

import datetime as dt
from random import Random

import numpy as np
import pytest

import regcore
from tests.data.tables import (
    HEADER,
    cells_of,
    from_range,
    from_text,
    names,
    records,
    save_csv,
    save_xlsx,
    summary,
)

NAMES = ["North", "South", "Total Fitness", "Social Media", "Average", "Max", "N", "None"]
NUMBERS = [
    lambda random, row: random.randint(0, 1),
    lambda random, row: random.randint(1, 5),
    lambda random, row: int(random.expovariate(0.7)),
    lambda random, row: random.randint(-3, 3),
    lambda random, row: 100 * random.randint(15, 25),
    lambda random, row: round(random.lognormvariate(3, 1.5), 1),
    lambda random, row: random.gauss(0, 1),
    lambda random, row: row + 1,
    lambda random, row: 2015 + row // 4,
    lambda random, row: 2025,
]
OTHERS = [
    lambda random, row: random.choice(NAMES),
    lambda random, row: f"Item {row}",
    lambda random, row: dt.date(2026, 1, 1) + dt.timedelta(row),
    lambda random, row: random.random() < 0.5,
]


def random_table(random, gaps):
    makers = random.choices(NUMBERS, k=random.randint(2, 6))
    makers += random.choices(OTHERS, k=random.randint(0, 3))
    random.shuffle(makers)
    rows = []
    for row in range(random.choice([6, 10, 30, 120])):
        cells = [make(random, row) for make in makers]
        spared = makers.index(next(make for make in makers if make in NUMBERS))
        for column in set(range(len(cells))) - {spared}:
            if random.random() < gaps:
                cells[column] = random.choice([None, None, "n/a"])
        rows.append(cells)
    return [f"Column {letter}" for letter in "abcdefghi"[: len(makers)]], rows


def as_text(rows):
    return "\n".join("\t".join("" if c is None else str(c) for c in row) for row in rows)


@pytest.mark.parametrize("gaps", [0, 0.1, 0.4])
def test_a_table_of_real_rows_loses_none(gaps):
    for seed in range(200):
        header, rows = random_table(Random(seed), gaps)
        for dataset in (from_range([header, *rows]), from_text(as_text([header, *rows]))):
            assert (names(dataset), len(dataset)) == (header, len(rows)), seed


@pytest.mark.parametrize("seed", range(4))
def test_no_order_and_no_choice_of_columns_loses_a_row(seed):
    """Sorted flags and small counts add up in every way, and still make no totals."""
    random = Random(seed)
    for _ in range(150):
        header, rows = random_table(random, 0)
        is_number = [type(cell) in (int, float) for cell in rows[0]]
        chosen = {is_number.index(True), *random.sample(range(len(header)), random.randint(1, 2))}
        cut = [[row[column] for column in chosen] for row in rows]
        for table in (random.sample(cut, len(cut)), sorted(cut), sorted(cut, reverse=True)):
            assert len(from_range([[header[c] for c in chosen], *table])) == len(rows), table


@pytest.mark.parametrize("label", ["Total", "Kokku", None])
def test_a_row_of_sums_never_passes_for_data_without_a_word(label):
    for seed in range(200):
        header, rows = random_table(Random(seed), 0.1)
        numbers = [
            [c for c in cells if type(c) in (int, float)] for cells in zip(*rows, strict=True)
        ]
        sums = [sum(cells) if cells else None for cells in numbers]
        shops = [[f"Shop {n % 3}", *row] for n, row in enumerate(rows)]
        dataset = from_range([["Shop", *header], *shops, [label, *sums]])
        warned = cells_of(dataset.findings, "possible_total")
        assert len(dataset) == len(rows) or warned[-1].endswith(str(len(rows) + 2)), seed


def spell(number, style):
    text = f"{number:,.2f}"
    if style == "european":
        return text.translate(str.maketrans(",.", ".,")) + " €"
    if style == "accounting":
        return f"(${text[1:]})" if number < 0 else f"${text}"
    return f" {number} " if style == "padded" else number


def dress_up(random, rows):
    """The same records as an analyst might keep them."""
    style = random.choice(["plain", "plain", "european", "accounting", "padded"])
    label = random.choice(["Total", "Summe", "Yhteensä", None])
    body = []
    for group in (rows[:9], rows[9:20], rows[20:]) if random.random() < 0.4 else [rows]:
        body += [[random.choice([str, str.upper, "{} ".format])(r[0]), *r[1:]] for r in group]
        if len(group) < len(rows) or random.random() < 0.5:
            body.append(summary(label, group))
    body = [[row[0], *(spell(round(x, 2), style) for x in row[1:])] for row in body]
    for extra in random.sample([[None] * 4, [None] * 4, HEADER], random.randint(0, 2)):
        body.insert(random.randint(1, len(body) - 1), extra)
    table = [HEADER, *[[None, "($)", "($)", "pcs"]] * random.randint(0, 1), *body]
    order = random.sample(range(4), 4)
    table = [[row[column] for column in order] for row in table]
    if random.random() < 0.3:
        table = [[*row[:2], None, *row[2:]] for row in table]
    above = random.choice([[], [["Sales by store"]], [["Report"], ["Year", 2026], []]])
    below = random.choice([[], [["Source: the till"]], [[], ["Checked by", "Finance"]]])
    indent = [None] * random.randint(0, 2)
    return [indent + row for row in [*above, *table, *below]]


@pytest.mark.parametrize("seed", range(60))
def test_layout_and_spelling_never_change_the_fit(seed, tmp_path):
    random = Random(seed)
    rows = [[s, round(40 * x - 900, 2), p, u] for s, x, p, u in records(30, seed)]
    matrix = [[1, x, p, s == "North", s == "South"] for s, x, p, _ in rows]
    expected = np.linalg.lstsq(np.array(matrix, float), [row[3] for row in rows])[0]

    random.shuffle(rows)
    sheet = dress_up(random, rows)
    if seed % 2:
        path = save_xlsx(tmp_path / "a.xlsx", sheet)
    else:
        encoding = random.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"])
        path = save_csv(tmp_path / "a.csv", sheet, random.choice(",;\t"), encoding)
    analysis = regcore.fit(path, "Units = Spend + Price + Store")
    assert analysis.table("coefficients")["estimate"] == pytest.approx(expected, rel=1e-8)
