"""Everything that can be done with one column."""

from collections.abc import Callable, Iterator
from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from gui.session import Session
from gui.state import edits
from gui.widgets.basics import caption
from regcore.data.dataset import Column, Dataset, Kind
from regcore.design.spec import ModelSpec
from regcore.terms.catalogue import FUNCTIONS
from regcore.terms.categories import CATEGORY, is_whole_category
from regcore.terms.expression import Call, Name
from regcore.terms.factors import Factor, Term
from regcore.terms.function import Function, Menu
from regcore.terms.operators import DIVIDE

_MOST_LISTED = 500


class ColumnMenu(QMenu):
    def __init__(self, parent: QWidget, session: Session, dataset: Dataset, column: Column) -> None:
        super().__init__(parent)
        self._session, self._dataset, self._column = session, dataset, column
        self._spec = spec = session.spec
        if spec.outcome and spec.outcome.header == column.name:
            self._add_outcome_terms(spec.outcome)
        else:
            self._add_driver_terms()
            self._add_baselines()
            self._add_products()
            self._add_ratios()
            self.addSeparator()
            if column.kind is not Kind.DATE:
                self._offer(self, "Use as the &outcome", partial(edits.with_outcome, spec, column))
            self._add_groups()
        if column.kind in (Kind.NUMBER, Kind.EMPTY):
            if column.name in spec.drivers and spec.options.applies("spend"):
                self._offer_listing("It is money &spent", "spend")
            self._offer_listing("A blank means &0", "zero")

    def _functions(self) -> Iterator[tuple[Function, Menu]]:
        for function in FUNCTIONS:
            if function.menu and self._column.kind in function.menu.kinds:
                yield function, function.menu

    def _add_outcome_terms(self, outcome: Factor) -> None:
        for function, menu in self._functions():
            factor = (
                Factor.of(outcome.header, function) if function.takes else Factor(Call(function))
            )
            if function.undo:
                is_on = outcome == factor
                form = Factor.of(outcome.header) if is_on else factor
                self._offer(
                    self, menu.text, partial(edits.with_outcome_form, self._spec, form), is_on
                )
            elif all(each.needs_time for each in factor.inputs):  # so it gives nothing away
                self._offer_term(self, menu.text, Term.of(factor))

    def _add_driver_terms(self) -> None:
        name, plain = self._column.name, edits.plain_factor(self._spec, self._column)
        if self._column.kind is Kind.NUMBER and edits.takes_powers(plain):
            add = partial(edits.with_product, self._spec, plain, plain)
            self._offer_term(self, "Add its s&quare (a curve)", Term.of(plain, plain), add)
        for function, menu in self._functions():
            if menu.replaces:
                is_on = plain.function is function
                form = Factor.of(name, None if is_on else function)
                self._offer(self, menu.text, partial(edits.with_form, self._spec, form), is_on)
            elif function.takes:
                self._offer_term(self, menu.text, Term.of(Factor.of(name, function)))

    def _add_baselines(self) -> None:
        column, analysis = self._column, self._session.analysis
        factor, levels = edits.plain_factor(self._spec, column), list(column.levels)
        if analysis and is_whole_category(factor, column.kind is Kind.TEXT):
            encoding = analysis.design.encoding
            if variable := encoding.variables.get(factor):
                levels = list(map(variable.rule.name_of, encoding.levels[variable]))
        if levels:
            menu = self.addMenu("&Baseline to compare with")
            for level in levels[:_MOST_LISTED]:
                change = partial(
                    edits.with_form, self._spec, Factor.of(column.name, CATEGORY, level)
                )
                self._offer(menu, caption(level), change, level == levels[0])

    def _add_products(self) -> None:
        factor = edits.plain_factor(self._spec, self._column)
        taken = (self._column.name, *self._spec.outcome_columns)
        others = [name for name in self._spec.drivers if name not in taken]
        menu = self.addMenu("Add its &product with")
        menu.setEnabled(bool(others))
        for column in filter(None, map(self._dataset.find, others)):
            other = edits.plain_factor(self._spec, column)
            add = partial(edits.with_product, self._spec, factor, other)
            self._offer_term(menu, caption(column.name), Term.of(factor, other), add)

    def _add_ratios(self) -> None:
        taken = (self._column.name, *self._spec.outcome_columns)
        others = [
            c
            for c in self._dataset.visible_columns
            if c.kind is Kind.NUMBER and c.name not in taken
        ]
        if self._column.kind is Kind.NUMBER and others:
            menu = self.addMenu("Add it &divided by")
            for other in others[:_MOST_LISTED]:
                ratio = Factor(Call(DIVIDE, (Name(self._column.name), Name(other.name))))
                self._offer_term(menu, caption(other.name), Term.of(ratio))

    def _add_groups(self) -> None:
        column, spec = self._column, self._spec
        if column.kind is not Kind.DATE:
            is_on = column.name in spec.options.by
            names = [name for name in spec.options.by if name != column.name]
            change = partial(
                edits.with_option, spec, "by", names if is_on else [*names, column.name]
            )
            self._offer(self, "A separate &fit for each of its values", change, is_on)
        if column.levels:
            menu = self.addMenu("Use only the &rows where it is")
            for level in column.levels[:_MOST_LISTED]:
                is_on = spec.options.where == edits.condition(column, level)
                change = partial(edits.with_only, spec, column, "" if is_on else level)
                self._offer(menu, caption(level), change, is_on)

    def _offer_term(
        self, menu: QMenu, text: str, term: Term, add: Callable[[], ModelSpec] | None = None
    ) -> None:
        if edits.has_term(self._spec, term):
            self._offer(menu, text, partial(edits.without_terms, self._spec, [term]), True)
        else:
            self._offer(menu, text, add or partial(edits.with_terms, self._spec, term))

    def _offer_listing(self, text: str, option: str) -> None:
        name = self._column.name
        is_on = name in getattr(self._spec.options, option)
        self._offer(
            self, text, partial(edits.with_listed, self._spec, option, name, not is_on), is_on
        )

    def _offer(
        self, menu: QMenu, text: str, change: Callable[[], ModelSpec], is_on: bool = False
    ) -> None:
        action, session = menu.addAction(text), self._session
        action.setCheckable(True)
        action.setChecked(is_on)
        action.triggered.connect(lambda: session.try_edit(change))
