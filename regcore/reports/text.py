"""Tables as plain text, for a terminal."""

import textwrap
from collections.abc import Iterator, Sequence

from regcore.results.table import Table
from regcore.wording import text_width

_WIDTH = 100


def table_text(table: Table) -> str:
    # With a group's label in front, each of these is laid out in columns like any other.
    layouts = {
        ("fit", "method"): _pairs,
        ("findings", "code"): _findings,
        ("explanation", "sentence"): _sentences,
    }
    body = layouts.get((table.key, table.fields[0].key), _columns)(table)
    notes = (_wrapped(note, "  ") for note in table.notes)
    return "\n".join([table.title, *body, *notes])


def _wrapped(text: str, first: str, rest: str = "  ") -> str:
    return textwrap.fill(
        text, _WIDTH, initial_indent=first, subsequent_indent=rest, break_on_hyphens=False
    )


def _columns(table: Table) -> Iterator[str]:
    shown = [
        (field, [field.heading, *texts])
        for field in table.telling_fields
        if any(texts := [field.display(value) for value in table[field.key]])
    ]
    padded = [_padded(texts, to_right=field.is_numeric) for field, texts in shown]
    return (f"  {'  '.join(row)}".rstrip() for row in zip(*padded, strict=True))


def _pairs(table: Table) -> Iterator[str]:
    values = {f.heading: f.display(table[f.key][0]) for f in table.fields if f.key != "note"}
    values = {heading: value for heading, value in values.items() if value}
    headings = _padded(list(values), to_right=False)
    return (f"  {name}  {value}" for name, value in zip(headings, values.values(), strict=True))


def _findings(table: Table) -> Iterator[str]:
    cells = next(field for field in table.fields if field.key == "cells")
    for finding in table.records():
        where = cells.display(finding["cells"]) if finding["code"] != "cells_read" else ""
        text = f"{finding['message']} [{where}]" if where else finding["message"]
        yield _wrapped(text, f"  {finding['severity']:<9}", " " * 11)
        if finding["remedy"]:
            yield f"{'':11}Remedy: {finding['remedy']}"


def _sentences(table: Table) -> Iterator[str]:
    return (_wrapped(sentence, "  - ", "    ") for sentence in table["sentence"])


def _padded(texts: Sequence[str], *, to_right: bool) -> list[str]:
    widths = list(map(text_width, texts))
    widest = max(widths)
    gaps = (" " * (widest - width) for width in widths)
    return [gap + text if to_right else text + gap for text, gap in zip(texts, gaps, strict=True)]
