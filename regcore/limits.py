"""The largest inputs that Regcore takes. Each is checked before the memory is taken."""

from regcore.errors import LimitError

FILE_BYTES = 4 * 10**9  # of a file, or of a workbook once unpacked
ROWS = 20_000_000
COLUMNS = 16_384
CELLS = 400_000_000  # rows times columns, of a table or of a model
MODEL_COLUMNS = 2_000
LEVELS = 1_000_000  # of the one category that may have more than the model has columns
OPERANDS = 100  # in one calculation of model text
GRID = 1_000_000  # predictions in one grid, or for all the periods ahead
PERIODS = 50_000  # of one series whose level drifts, gaps included
DRIFTING_COLUMNS = 100  # of its drivers
CHANNELS = 40  # of spending that carries over
CARRIED = 200_000  # periods of all its series together
AHEAD = 5_000  # periods
FITS = 200_000  # of one model, with `by` or `window`
# What a small workbook may stand for without writing it out: empty cells, and repeated contents.
UNWRITTEN_CELLS = 8_000_000
REPEATED_BYTES = 250_000_000


def check(amount: int, limit: int, what: str, way_out: str) -> None:
    if amount > limit:
        raise LimitError(f"{amount:,} {what} is more than the limit of {limit:,}; {way_out}.")


def check_table(rows: int, columns: int) -> None:
    check(rows, ROWS, "rows", "use a sample of the rows")
    check(columns, COLUMNS, "columns", "keep only the columns that the model needs")
    check(rows * columns, CELLS, "cells", "keep only the rows and columns that the model needs")
