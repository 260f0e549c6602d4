"""Small tables, and ways to save and read them."""

import csv
import re
import zipfile

import numpy as np
import openpyxl

from regcore.data.grid import Grid
from regcore.data.options import ReadOptions
from regcore.data.reading import read_range, read_source
from regcore.data.sources import TextSource, open_source

HEADER = ["Store", "Spend", "Price", "Units"]


def records(count=12, seed=0):
    """Rows for HEADER."""
    random = np.random.RandomState(seed)
    spend, price = random.uniform(10, 90, count).round(1), random.uniform(2, 8, count).round(2)
    units = (40 + 1.5 * spend - 4 * price + random.normal(0, 3, count)).round()
    stores = random.choice(["North", "South", "East"], count)
    columns = (column.tolist() for column in (stores, spend, price, units))
    return [list(row) for row in zip(*columns, strict=True)]


def summary(label, rows, figure=np.sum):
    return [label, *figure([row[1:] for row in rows], axis=0).tolist()]


def save_xlsx(path, rows=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, content in (sheets or {"Data": rows}).items():
        sheet = book.create_sheet(name)
        for row in content:
            sheet.append(row)
    book.save(path)
    return path


def save_csv(path, rows, separator=",", encoding="utf-8", line_end="\r\n"):
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=separator, lineterminator=line_end).writerows(rows)
    return path


def from_file(path, sheet=None, cells=None, wanted=(), **options):
    source = open_source(path)
    return read_source(source, ReadOptions(**options), sheet=sheet, cells=cells, wanted=wanted)


def from_text(text, **options):
    return read_source(TextSource(text, "the pasted cells"), ReadOptions(**options))


def from_range(rows, **options):
    return read_range(Grid.from_rows(rows), ReadOptions(**options))


def names(dataset):
    return [column.name for column in dataset.columns]


def values(column):
    """As plain Python: levels for categories, None where missing."""
    return [
        None if np.isnan(value) else column.levels[int(value)] if column.levels else value
        for value in column.values.tolist()
    ]


def contents(dataset):
    return [list(row) for row in zip(*map(values, dataset.columns), strict=True)]


def cells_of(findings, code):
    return [cell for finding in findings if finding.code == code for cell in finding.cells]


def edit_xlsx(path, change):
    """Calls a function on the first sheet, and saves the file."""
    book = openpyxl.load_workbook(path)
    change(book.active)
    book.save(path)
    return path


def rewrite_zip(path, part, change):
    """Passes the bytes of one part of a workbook through a function."""
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    parts[part] = change(parts[part])
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return path


def with_results(path, result):
    """Gives each formula a saved result, as Excel would and openpyxl does not."""
    empty, filled = re.compile(rb"</f><v ?/>|</f><v></v>"), b"</f><v>%r</v>" % result
    return rewrite_zip(path, "xl/worksheets/sheet1.xml", lambda xml: empty.sub(filled, xml))


def slopes(rows):
    """Of the last cell on the two before it, the intercept first."""
    numbers = np.array([row[-3:] for row in rows], float)
    return np.linalg.lstsq(np.c_[np.ones(len(rows)), numbers[:, :2]], numbers[:, 2])[0]


def estimates(analysis):
    return analysis.table("coefficients")["estimate"]


def finding(analysis, code):
    [found] = (each for each in analysis.findings if each.code == code)
    return found


def xml_spreadsheet(rows, columns=""):
    """As Excel puts cells on the clipboard."""

    def cell(value):
        kind = "String" if isinstance(value, str) else "Number"
        return f'<Cell><Data ss:Type="{kind}">{value}</Data></Cell>'

    space = "urn:schemas-microsoft-com:office:spreadsheet"
    table = "".join(f"<Row>{''.join(map(cell, row))}</Row>" for row in rows)
    return (
        f'<?xml version="1.0"?><Workbook xmlns="{space}" xmlns:ss="{space}">'
        f'<Worksheet ss:Name="Data"><Table>{columns}{table}</Table></Worksheet></Workbook>'
    ).encode()
