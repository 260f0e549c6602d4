"""The Answer tab: what the model says, in words and pictures."""

from functools import partial
from html import escape
from itertools import zip_longest
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QPushButton

from gui.pages.page import Page
from gui.pages.section import Items, Section, Tiles
from gui.session import Session
from gui.state import edits
from gui.widgets.basics import Entry, caption, holder, label, row
from gui.widgets.figure import Figure
from gui.widgets.tiles import Card
from regcore.analysis import Analysis
from regcore.data.dataset import Kind
from regcore.reports.views import fit_figures, title_of, with_footnotes
from regcore.results.charts.catalogue import answer_charts
from regcore.results.charts.groups import group_charts
from regcore.wording import as_typed, listing


class AnswerPage(Page):
    def __init__(self, session: Session) -> None:
        self.summary = Summary(session)
        self.payback = PaybackControls(session)
        super().__init__(
            session,
            self.summary,
            Tiles(session, _charts),
            self.payback,
            Tiles(session, _payback),
            Tiles(session, Analysis.answer_tables),
        )


def _charts(analysis: Analysis) -> Items:
    whole = analysis.whole
    across = group_charts(whole.fits.groups, whole.table("coefficients")) if whole.fits else ()
    return [*across, *answer_charts(analysis.model).values()]


def _payback(analysis: Analysis) -> Items:
    options = analysis.spec.options
    is_asked = options.spend and options.margin
    return [with_footnotes(analysis.whole.table("payback"))] if is_asked else []


class _Words(NamedTuple):
    title: str
    figures: list[tuple[str, str, str]]
    sentences: list[str]


def _summarise(analysis: Analysis) -> _Words:
    figures = [(figure.label, figure.text, figure.detail) for figure in fit_figures(analysis)]
    read = analysis.design.dataset.rows_read
    figures.append(("Rows used", f"{analysis.model.rows:,}", f"of {read:,} read"))
    title = title_of(analysis.design)
    return _Words(title, figures, analysis.table("explanation")["sentence"].tolist())


class Summary(Section[_Words]):
    def __init__(self, session: Session) -> None:
        self._title = label("", "title", wraps=True)
        self._figures = [Figure(), Figure(), Figure()]
        self.sentences = label(wraps=True)
        self.sentences.setTextFormat(Qt.TextFormat.RichText)
        self.sentences.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        figures = row(*self._figures)
        figures.setContentsMargins(0, 0, 0, 8)
        super().__init__(
            session, Card(self._title, figures, self.sentences), _summarise, self._fill
        )

    def _fill(self, words: _Words) -> None:
        self._title.setText(words.title)
        for figure, texts in zip_longest(self._figures, words.figures):
            figure.setVisible(bool(texts))
            if texts:
                figure.show_figure(*texts)
        paragraphs = (f'<p style="margin: 6px 0 0">{escape(text)}</p>' for text in words.sentences)
        self.sentences.setText("".join(paragraphs))


class PaybackControls(Card):
    def __init__(self, session: Session) -> None:
        self._session = session
        self.spend = QPushButton()
        self.spend.setAccessibleName("Columns of money spent")
        self.menu = QMenu()
        self.menu.aboutToShow.connect(self._fill_menu)
        self.spend.setMenu(self.menu)
        self.margin = Entry("Profit margin", self._enter_margin, "such as 40%")
        self.price = Entry(
            "Price of a unit", lambda text: session.set_options(price=text), "if in units"
        )
        self.budget = Entry("Budget", lambda text: session.set_options(budget=text), "such as 110%")
        self._budget = holder(row(label("Budget"), self.budget))
        for entry in (self.margin, self.price, self.budget):
            entry.setFixedWidth(110)
        super().__init__(
            label("Does the spending pay?", "heading"),
            label(
                "Name the columns of money spent, and the share of the outcome that is profit.",
                "muted",
                wraps=True,
            ),
            row(label("Money spent"), self.spend, label("Profit margin"), self.margin, None),
            row(label("Price of a unit"), self.price, self._budget, None),
        )
        session.changed.connect(self._refresh)

    def _refresh(self) -> None:
        options = self._session.spec.options
        self.spend.setText(caption(listing(options.spend, 3), 36) or "Choose columns")
        self.margin.show_text(f"{as_typed(100 * options.margin)}%" if options.margin else "")
        self.price.show_text(options.text_of("price"))
        self.budget.show_text(options.text_of("budget"))
        self._budget.setVisible(options.applies("budget"))
        self.setVisible(options.applies("spend"))

    def _enter_margin(self, text: str) -> None:
        self._session.set_options(margin=edits.as_share(text))

    def _fill_menu(self) -> None:
        session, dataset = self._session, self._session.dataset
        self.menu.clear()
        for found in filter(None, map(dataset.find, session.spec.drivers)) if dataset else ():
            if found.kind is Kind.NUMBER:
                action = self.menu.addAction(caption(found.name))
                action.setCheckable(True)
                action.setChecked(found.name in session.spec.options.spend)
                action.toggled.connect(partial(self._list_as_spend, found.name))

    def _list_as_spend(self, name: str, is_spend: bool) -> None:
        self._session.edit(edits.with_listed(self._session.spec, "spend", name, is_spend))
