"""The Coefficients tab."""

from functools import partial

from gui.pages.page import Page
from gui.pages.section import Items, Tiles
from gui.session import Session
from regcore.analysis import Analysis
from regcore.reports.views import estimates


class CoefficientsPage(Page):
    def __init__(self, session: Session) -> None:
        # Apart, so that the first need not wait for the others.
        makers = (_coefficients, partial(_table, "fit"), _anova, partial(_table, "effects"))
        super().__init__(session, *(Tiles(session, make) for make in makers))


def _coefficients(analysis: Analysis) -> Items:
    """Every group's, where there are groups."""
    return estimates(analysis.whole.table("coefficients"))


def _anova(analysis: Analysis) -> Items:
    return _table("anova", analysis) if analysis.model.fit.has_covariance else []


def _table(key: str, analysis: Analysis) -> Items:
    return [table] if len(table := analysis.table(key)) else []
