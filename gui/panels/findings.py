"""The findings, most serious first, each with its cells and its remedy."""

from collections.abc import Callable
from dataclasses import replace
from textwrap import fill

from PySide6.QtCore import Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QPushButton, QWidget

from gui.pages.section import Section
from gui.session import Session
from gui.state.marks import areas_of
from gui.widgets.basics import (
    breakable,
    button,
    caption,
    clear,
    column,
    holder,
    label,
    row,
    scroller,
    tip,
)
from gui.widgets.tiles import Card
from regcore.analysis import Analysis
from regcore.findings import Finding, Remedy, Severity
from regcore.wording import count

_AT_FIRST = 15  # cards; a wide table may have hundreds of notes


def _findings(analysis: Analysis) -> tuple[Finding, ...]:
    """With groups: the whole table's, and those of the group on show."""
    if analysis.whole is analysis:
        return analysis.findings
    both = (*analysis.whole.findings, *analysis.findings)
    return tuple(sorted(both, key=lambda finding: finding.severity is Severity.NOTE))


class FindingsPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._findings: tuple[Finding, ...] | None = None
        self.cards: list[FindingCard] = []
        self._summary = label("", "muted")
        self._list = column(spacing=8)
        self._more = button("", self._add_cards, "link")
        content = column(self._list, self._more, None)
        content.setContentsMargins(0, 0, 2, 10)
        self._scroller = scroller(content)
        heading = row(label("Findings", "heading"), None, self._summary)
        heading.setContentsMargins(2, 7, 4, 12)
        body = holder(column(heading, self._scroller))
        self._section = Section(session, body, _findings, self._show)
        self.setLayout(column(self._section))
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setAccessibleName("Findings")
        session.evaluated.connect(self._show_failure)

    def enter(self) -> None:
        """Put the keyboard on the first finding that offers anything."""
        buttons = (found for card in self.cards for found in card.findChildren(QPushButton))
        next(buttons, self).setFocus()

    def _show_failure(self) -> None:
        self._section.setVisible(not self._session.result.problem)

    def _show(self, findings: tuple[Finding, ...]) -> None:
        notes = sum(finding.severity is Severity.NOTE for finding in findings)
        warnings = (
            count(len(findings) - notes, "warning") if notes < len(findings) else "no warnings"
        )
        self._summary.setText(f"{warnings}, {count(notes, 'note')}" if notes else warnings)
        if findings != self._findings:
            if self.isAncestorOf(self.window().focusWidget()):
                self.setFocus()  # or the keyboard would lose its place with the card
            self._findings, self.cards = findings, []
            clear(self._list)
            if not findings:
                self._list.addWidget(
                    Card(label("Nothing needs your attention.", "muted", wraps=True))
                )
            self._add_cards()
            self._scroller.verticalScrollBar().setValue(0)

    def _add_cards(self) -> None:
        waiting = (self._findings or ())[len(self.cards) :]
        for finding in waiting[:_AT_FIRST]:
            self.cards.append(FindingCard(self._session, finding, self._apply))
            self._list.addWidget(self.cards[-1])
        self._more.setText(f"Show more ({len(waiting) - _AT_FIRST:,} to go)")
        self._more.setVisible(len(waiting) > _AT_FIRST)

    def _apply(self, remedy: Remedy) -> None:
        # A remedy rewrites the model that it was found in, and would undo any later change.
        session = self._session
        if self._section.is_stale:
            return
        if remedy.cells:
            session.read_from(replace(session.project.data, cells=remedy.cells))
        else:
            session.try_edit(lambda: session.spec.applying(remedy), is_complete=True)


class FindingCard(Card):
    def __init__(self, session: Session, finding: Finding, apply: Callable[[Remedy], None]) -> None:
        self._session, self.finding = session, finding
        is_note = finding.severity is Severity.NOTE
        heading = row(label("Note", "muted") if is_note else label("▲ Warning", "warning"), None)
        super().__init__(heading, label(breakable(finding.message), wraps=True))
        layout = self.layout()
        assert layout
        layout.setContentsMargins(12, 7, 10, 10)
        layout.setSpacing(4)
        if finding.cells:
            self.setCursor(Qt.CursorShape.PointingHandCursor)
            more = f" +{len(finding.cells) - 1:,}" * (len(finding.cells) > 1)
            link = button(f"Show {finding.cells[0]}{more}", self._show_cells, "link")
            link.setAccessibleDescription(finding.message)
            heading.addWidget(link)
        if remedy := finding.remedy:
            # Wider than the panel, it would make Qt reckon too few lines for every message.
            self.remedy = button(fill(caption(remedy.label), 24), lambda: apply(remedy))
            self.remedy.setMinimumWidth(1)
            self.remedy.setToolTip(tip(f"{remedy.label}\n{remedy}"))
            self.remedy.setAccessibleDescription(finding.message)
            layout.addWidget(self.remedy)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._show_cells()

    def _show_cells(self) -> None:
        if self.finding.cells:
            self._session.cells_wanted.emit(areas_of(self.finding))
