"""Each worksheet function is declared once. UDFs, VBA, help and examples are made from this."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, wraps

from excel_addin.cells import Block, ExcelError, Rows
from regcore.errors import FitError, LimitError, RegcoreError
from regcore.results.catalogue import TABLE_KEYS

ARGUMENT_HELP = {
    "data": "The table: a range with or without headers, a Table, whole columns or an array.",
    "model": (
        'Model text such as "Sales = TV + Radio", or header cells with the outcome first. If data '
        "is one column, the range of drivers. Left out, the last column of numbers is explained "
        "by all the others."
    ),
    "options": 'Text such as "method=robust; level=90%", or two columns of keys and values.',
    "new_data": (
        "The rows to predict. Columns are matched by header, or, without headers, follow the "
        "order of the drivers in data."
    ),
    "periods": "How many to forecast. Drivers' later values are rows of data with no outcome.",
    "penalty": "How strongly to shrink, 0 or more. Left out, cross-validation chooses it.",
    "stat": (
        'A key of the fit table, such as "r_squared", or a key of the coefficients table and a '
        'term, such as "p_value(TV)".'
    ),
    "table": f"One of: {', '.join(TABLE_KEYS)}.",
}

Failure = Callable[[ExcelError, str], Rows]


def error_and_reason(error: ExcelError, reason: str) -> Rows:
    return [[error, reason]]


def guarded(compute: Callable[..., Rows], failure: Failure, *cells: object) -> Rows:
    """For a spreadsheet, where the alternative to a sentence is a traceback in a cell."""
    try:
        return compute(*cells)
    except MemoryError:
        reason = "There is not enough memory; use fewer rows, or close other programs."
        return failure(ExcelError.NUM, reason)
    except Exception as error:
        reason = f"Regcore met a fault of its own ({error!r:.120}); please report it."
        return failure(ExcelError.VALUE, reason)


@dataclass(frozen=True)
class Argument:
    name: str
    help: str
    is_optional: bool


@dataclass(frozen=True)
class Function:
    compute: Callable[..., Rows]
    example: tuple[str, ...]  # arguments, as typed in the example workbook
    failure: Failure

    @property
    def name(self) -> str:
        return self.compute.__name__

    @property
    def help(self) -> str:
        return " ".join((self.compute.__doc__ or "").split())

    @cached_property
    def arguments(self) -> tuple[Argument, ...]:
        return tuple(
            Argument(name, ARGUMENT_HELP[name], parameter.default is not parameter.empty)
            for name, parameter in inspect.signature(self.compute).parameters.items()
        )

    @property
    def syntax(self) -> str:
        names = (f"[{a.name}]" if a.is_optional else a.name for a in self.arguments)
        return f"{self.name}({', '.join(names)})"

    @property
    def example_formula(self) -> str:
        return f"={self.name}({', '.join(self.example)})"

    def __call__(self, *cells: object, **named: object) -> Rows:
        try:
            blocks = {name: Block.of(value) for name, value in named.items()}
            return self.compute(*map(Block.of, cells), **blocks)
        except (FitError, LimitError) as error:
            return self.failure(ExcelError.NUM, str(error))
        except RegcoreError as error:
            return self.failure(ExcelError.VALUE, str(error))


class Registry(dict[str, Function]):
    def declare(
        self, *example: str, failure: Failure = error_and_reason
    ) -> Callable[[Callable[..., Rows]], Callable[..., Rows]]:
        """The function is written over `Block`s, and is called with plain cells."""

        def register(compute: Callable[..., Rows]) -> Callable[..., Rows]:
            function = self[compute.__name__] = Function(compute, example, failure)
            return wraps(compute)(lambda *cells, **named: function(*cells, **named))

        return register
