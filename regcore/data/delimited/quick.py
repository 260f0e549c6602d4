"""Reads the regular lines of a long file with pandas, on several threads."""

import io
import os
import re
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np
import pandas as pd

from regcore.arrays import Codes, Floats
from regcore.data import dates
from regcore.data.delimited.dialect import Dialect
from regcore.data.delimited.strict import encode_fields, encode_texts
from regcore.data.grid import DATE, EMPTY, NUMBER, Texts

_THREADS = min(4, os.cpu_count() or 1)
_NO_DECIMAL = "\x01"  # leaves every numeral with a mark as text
_ISO_DATES = re.compile(r"(?:(?:19|20)\d\d-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d(?:\.\d+)?)?)?\n)+")


def parse_blocks(
    blocks: Iterable[bytes], dialect: Dialect, line_end: bytes
) -> Iterator[tuple[bytes, pd.DataFrame | None]]:
    """Each block with its frame, in order. A block that is in any way irregular has none."""
    with ThreadPoolExecutor(_THREADS) as threads:
        waiting = deque[tuple[bytes, Future[pd.DataFrame | None]]]()
        for block in blocks:
            waiting.append((block, threads.submit(_parse, block, dialect, line_end)))
            if len(waiting) > _THREADS:  # reading far ahead would hold the file twice
                block, frame = waiting.popleft()
                yield block, frame.result()
        for block, frame in waiting:
            yield block, frame.result()


def _parse(block: bytes, dialect: Dialect, line_end: bytes) -> pd.DataFrame | None:
    try:
        frame = pd.read_csv(
            io.BytesIO(block),
            sep=dialect.separator,
            header=None,
            dtype=dict.fromkeys(dialect.identifiers, str),
            decimal={"point": ".", "comma": ",", None: _NO_DECIMAL}[dialect.sole_decimal],
            keep_default_na=False,
            na_values=[""],
            skip_blank_lines=False,
            skipinitialspace=b" " in block,  # it slows the parser by a quarter
            low_memory=False,
        )
    except pd.errors.ParserError, pd.errors.EmptyDataError:
        return None
    # pandas lets a stray quote swallow lines without a word.
    if b'"' in block and len(frame) != block.count(line_end) + (not block.endswith(line_end)):
        return None
    named = dialect.named[-1]
    if frame.shape[1] > named and frame.iloc[:, named:].notna().any(axis=None):
        return None
    return frame


def encode_frame(frame: pd.DataFrame, dialect: Dialect, texts: Texts) -> list[tuple[Codes, Floats]]:
    """The kinds and values of each column."""
    columns = [_encode(series, dialect, texts) for _, series in frame.items()]
    empty = np.full(len(frame), EMPTY, np.uint8), np.full(len(frame), np.nan)
    return (columns + [empty] * dialect.width)[: dialect.width]


def _encode(series: pd.Series, dialect: Dialect, texts: Texts) -> tuple[Codes, Floats]:
    if series.dtype.kind in "fiu":
        return np.full(len(series), NUMBER, np.uint8), series.to_numpy(np.float64)
    codes, distinct = series.factorize()
    fields = [*map(str, distinct.tolist()), ""]  # a blank has the code -1, and picks the last
    if series.name in dialect.identifiers:
        kinds, values = encode_texts(fields, texts)
        return kinds[codes], values[codes]
    if _ISO_DATES.fullmatch("\n".join(fields)):  # often a different one on every row
        moments = pd.to_datetime(fields, format="ISO8601", errors="coerce").to_numpy()
        if not np.isnat(moments[:-1]).any():
            serials = dates.serials_from_datetimes(moments)
            return np.full(len(series), DATE, np.uint8), serials[codes]
    kinds, values = encode_fields(fields, dialect.sole_decimal, texts)
    return kinds[codes], values[codes]
