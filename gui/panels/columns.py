"""The outcome, and the list of columns in which drivers are ticked."""

from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtGui import QColor, QKeyEvent, QPainter
from PySide6.QtWidgets import (
    QHeaderView,
    QLineEdit,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from gui.panels.column_menu import ColumnMenu
from gui.session import Session
from gui.state import edits
from gui.theme.appearance import current_colours
from gui.widgets.basics import Choice, button, column, label, row, tip
from gui.widgets.table import Index
from regcore.data.addresses import column_letters
from regcore.data.dataset import Column, Dataset, Kind
from regcore.data.usable import why_unusable
from regcore.design.spec import ModelSpec
from regcore.terms.categories import baseline_of
from regcore.terms.factors import Factor, Term
from regcore.wording import name_key

_DETAIL = Qt.ItemDataRole.AccessibleDescriptionRole
_TICKS = {True: Qt.CheckState.Checked, False: Qt.CheckState.Unchecked}


class ColumnsPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._dataset: Dataset | None = None
        self._shown: dict[str, tuple[bool, str, list[Term]]] = {}  # for each column
        self.items: dict[str, QTreeWidgetItem] = {}
        self.outcome = Choice("Outcome", self._choose_outcome)
        self.search = QLineEdit(placeholderText="Search columns", clearButtonEnabled=True)
        self.search.setAccessibleName("Search columns")
        self.search.textChanged.connect(self._filter)
        self.tree = _Tree()
        self.tree.itemChanged.connect(self._tick)
        self.tree.itemClicked.connect(self._click)
        self.tree.customContextMenuRequested.connect(self._open_menu)
        every = button("All", lambda: self._tick_listed(True), "link")
        every.setAccessibleName("Tick every usable column in the list")
        none = button("None", lambda: self._tick_listed(False), "link")
        none.setAccessibleName("Untick every column in the list")
        layout = column(
            label("Outcome: what to explain", "heading"),
            self.outcome,
            row(label("Drivers: what may explain it", "heading"), None, every, none, spacing=0),
            self.search,
            self.tree,
        )
        layout.setContentsMargins(0, 10, 0, 0)
        self.setLayout(layout)
        session.changed.connect(self._refresh)
        session.opened.connect(self.search.clear)

    def _refresh(self) -> None:
        dataset, spec = self._session.dataset, self._session.spec
        columns = dataset.columns if dataset else ()
        outcomes = {c.name: c.name for c in columns if c.kind not in (Kind.DATE, Kind.EMPTY)}
        current = (spec.outcome.header or spec.outcome.label) if spec.outcome else ""
        self.outcome.offer(outcomes | ({current: current} if current else {}), current)
        self.tree.setEnabled(spec.outcome is not None)
        self.tree.blockSignals(True)
        if dataset is not self._dataset:
            self._dataset, self._shown = dataset, {}
            self.tree.clear()
            self.items = {c.name: QTreeWidgetItem(self.tree, [c.name, "•••"]) for c in columns}
            self._filter()
        terms: dict[str, list[Term]] = {}
        for term in spec.terms or ():
            terms.setdefault((*term.columns, *spec.outcome_columns, "")[0], []).append(term)
        drivers = set(spec.drivers)
        for each in columns:
            shown = each.name in drivers, _detail(each, spec), terms.get(each.name, [])
            if shown != self._shown.get(each.name):
                self._shown[each.name] = shown
                self._show_column(each, *shown)
        self.tree.blockSignals(False)

    def _show_column(self, column: Column, is_driver: bool, detail: str, terms: list[Term]) -> None:
        item, outcome = self.items[column.name], self._session.spec.outcome
        is_outcome = outcome is not None and outcome.header == column.name
        flags, tickable = item.flags(), Qt.ItemFlag.ItemIsUserCheckable
        item.setFlags(flags & ~tickable if is_outcome else flags | tickable)
        item.setData(0, Qt.ItemDataRole.CheckStateRole, None if is_outcome else _TICKS[is_driver])
        item.setData(0, _DETAIL, detail)
        item.setToolTip(0, tip(f"{column.name}\nColumn {column_letters(column.number)}: {detail}"))
        item.setToolTip(1, "Squares, logarithms, products and more")
        item.setData(1, Qt.ItemDataRole.AccessibleTextRole, f"Menu of {column.name}")
        item.takeChildren()
        for term in terms if terms != [Term.of(Factor.of(column.name))] else ():
            child = QTreeWidgetItem(item, [term.label])
            baseline = baseline_of(term.factors[0])
            child.setData(0, _DETAIL, baseline and f"against {baseline}")
            child.setCheckState(0, Qt.CheckState.Checked)
        item.setExpanded(True)

    def _choose_outcome(self, name: str) -> None:
        spec = self._session.spec
        chosen = self._dataset.find(name) if self._dataset else None
        if chosen and not (spec.outcome and spec.outcome.header == name):
            self._session.edit(edits.with_outcome(spec, chosen))

    def _tick(self, item: QTreeWidgetItem) -> None:
        spec, parent = self._session.spec, item.parent()
        name = (parent or item).text(0)
        if parent:
            spec = edits.without_terms(spec, [self._shown[name][2][parent.indexOfChild(item)]])
        elif item.checkState(0) == Qt.CheckState.Checked and self._dataset:
            factor = edits.plain_factor(spec, self._dataset.column(name))
            spec = edits.with_terms(spec, Term.of(factor))
        else:
            spec = edits.without_column(spec, name)
        # The change may remove the item, which Qt is still handling.
        QTimer.singleShot(0, self, lambda: self._session.edit(spec))

    def _tick_listed(self, is_ticked: bool) -> None:
        spec = self._session.spec
        if self._dataset and spec.outcome:
            listed = [c for c in self._dataset.columns if not self.items[c.name].isHidden()]
            if is_ticked:
                spec = edits.with_columns(spec, (c for c in listed if not why_unusable(c)))
            else:
                terms = [term for c in listed for term in edits.terms_using(spec, c.name)]
                spec = edits.without_terms(spec, terms)
            self._session.edit(spec)

    def _filter(self) -> None:
        wanted = name_key(self.search.text())
        for name, item in self.items.items():
            item.setHidden(wanted not in name_key(name))

    def _click(self, item: QTreeWidgetItem, section: int) -> None:
        if section == 1:
            self._open_menu(self.tree.visualItemRect(item).center())

    def _open_menu(self, at: QPoint) -> None:
        item = self.tree.itemAt(at)
        if item and self._dataset:
            chosen = self._dataset.column((item.parent() or item).text(0))
            menu = ColumnMenu(self, self._session, self._dataset, chosen)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            if not menu.isEmpty():
                corner = self.tree.visualItemRect(item).bottomRight() - QPoint(30, 0)
                menu.popup(self.tree.viewport().mapToGlobal(corner))


def _detail(column: Column, spec: ModelSpec) -> str:
    options = spec.options
    roles = {
        "outcome": column.name in spec.outcome_columns,
        "groups": column.name in options.by,
        "time": column.name in options.time,
        "series": column.name in options.series,
        "weights": options.weights == column.name,
        "clusters": options.se.cluster == column.name,
        "spend": column.name in options.spend,
    }
    blanks = [f"{column.missing:,} blank"] * bool(column.missing)
    return " · ".join([*(role for role, has in roles.items() if has), *blanks, column.kind])


class _Tree(QTreeWidget):
    def __init__(self) -> None:
        super().__init__(columnCount=2)
        self.setAccessibleName("Drivers")
        self.setAccessibleDescription("Space ticks a column, and Enter opens its menu.")
        self.setHeaderHidden(True)
        self.setRootIsDecorated(False)
        self.setItemsExpandable(False)
        self.setUniformRowHeights(True)
        self.setIndentation(18)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.setItemDelegateForColumn(0, _NameAndDetail(self))
        self.header().setStretchLastSection(False)
        self.header().setMinimumSectionSize(20)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.setColumnWidth(1, self.fontMetrics().horizontalAdvance("•••") + 10)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        item = self.currentItem()
        if item and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Right):
            self.customContextMenuRequested.emit(self.visualItemRect(item).center())
            return
        if item and event.key() == Qt.Key.Key_Space:
            self.setCurrentItem(item, 0)
        super().keyPressEvent(event)


class _NameAndDetail(QStyledItemDelegate):
    """The name has first call on the row's width, up to a point; the detail follows, muted."""

    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        super().initStyleOption(option, index)
        if index.data(Qt.ItemDataRole.CheckStateRole) is None:
            option.font.setBold(True)
        option.state &= ~QStyle.StateFlag.State_HasFocus
        room = option.rect.width() - 34 - self._detail_width(option, index)
        option.text = option.fontMetrics.elidedText(option.text, Qt.TextElideMode.ElideMiddle, room)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        width = self._detail_width(option, index)
        detail = option.fontMetrics.elidedText(
            index.data(_DETAIL), Qt.TextElideMode.ElideRight, width
        )
        painter.setPen(QColor(current_colours().muted))
        right = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        painter.drawText(option.rect.adjusted(0, 0, -4, 0), right, detail)

    def _detail_width(self, option: QStyleOptionViewItem, index: Index) -> int:
        advance, room = option.fontMetrics.horizontalAdvance, option.rect.width() - 34
        return min(
            advance(index.data(_DETAIL)) + 2, max(room * 2 // 5, room - advance(index.data()) - 2)
        )
