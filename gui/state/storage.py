"""The `.regcore` file, which docs/project-file.md describes. Old versions must always open."""

import json
from pathlib import Path
from typing import Any

from gui.state.landmarks import BLANK, Landmarks
from gui.state.project import Place, Project, model_text, parse_spec
from regcore import limits
from regcore.design.spec import ModelSpec
from regcore.errors import ModelError, SourceError

SUFFIX = ".regcore"
VERSION = 2


def encode_project(project: Project, landmarks: Landmarks, file: Path) -> bytes:
    content: dict[str, Any] = {
        "format": "regcore",
        "version": VERSION,
        "data": _place_json(project.data, file.parent),
        "model": _spec_json(project.spec),
        "pinned": list(map(_spec_json, project.pinned)),
        "forecast": project.cases and _place_json(project.cases, file.parent),
        "landmarks": landmarks.rows and {"headers": landmarks.headers, "rows": landmarks.digests()},
    }
    text = json.dumps(_filled(content), indent=2, ensure_ascii=False)
    return f"{text}\n".encode(errors="replace")


def read_project(file: Path) -> tuple[Project, Landmarks]:
    try:
        size = file.stat().st_size
        limits.check(size, limits.FILE_BYTES, f"bytes in {file.name}", "open its workbook instead")
        content = json.loads(file.read_bytes())
        if content["format"] != "regcore":
            raise ValueError(content["format"])
        if (version := _typed(content["version"], int)) > VERSION:
            raise SourceError(f"{file.name} is from a newer Regcore; update Regcore to open it.")
        project = Project(
            _place(content["data"], file.parent),
            _spec(content["model"], version),
            tuple(_spec(each, version) for each in _typed(content.get("pinned", []), list)),
            _place(content["forecast"], file.parent) if "forecast" in content else None,
        )
        return project, _landmarks(content.get("landmarks", {"headers": [], "rows": {}}), version)
    except OSError as error:
        raise SourceError(
            f"{file} cannot be opened ({error.strerror}); check its name and folder."
        ) from None
    except (
        ValueError,
        ArithmeticError,
        KeyError,
        TypeError,
        AttributeError,
        RecursionError,
        ModelError,
    ):
        raise SourceError(
            f"{file.name} is damaged or is not a Regcore project; open its workbook instead."
        ) from None


def _place_json(place: Place, folder: Path) -> dict[str, Any]:
    source = {"pasted": place.source}
    if path := place.path:
        # Relative inside the project's folder, so that the two can be moved or sent together.
        source = {
            "path": (path.relative_to(folder) if path.is_relative_to(folder) else path).as_posix()
        }
    return _filled(source | {"sheet": place.sheet, "cells": place.cells, "exact": place.is_exact})


def _place(content: Any, folder: Path) -> Place:
    source = folder / content["path"] if "path" in content else _typed(content["pasted"], str)
    return Place(
        source, _text(content, "sheet"), _text(content, "cells"), content.get("exact") is True
    )


def _spec_json(spec: ModelSpec) -> dict[str, Any]:
    return {"text": model_text(spec)} | _filled({"options": str(spec.options)})


def _spec(content: Any, version: int) -> ModelSpec:
    spec = parse_spec(_typed(content["text"], str), _text(content, "options"))
    # In format 1, no method meant least squares, whatever the question.
    return spec.using(spec.method) if version == 1 else spec


def _landmarks(content: Any, version: int) -> Landmarks:
    headers = tuple(_typed(header, str) for header in content["headers"])
    rows = {int(row): mark for row, mark in content["rows"].items()}
    if not all(0 < row <= limits.ROWS for row in rows):
        raise ValueError(rows)
    if version > 1:
        return Landmarks(headers, {row: _typed(digest, str) for row, digest in rows.items()})
    values = {
        row: tuple(
            BLANK if v is None else float(v) + 0.0 for _, v in zip(headers, mark, strict=True)
        )
        for row, mark in rows.items()
    }
    return Landmarks(headers, values, is_format_1=True)


def _filled(content: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in content.items() if value}


def _text(content: Any, key: str) -> str:
    return _typed(content.get(key, ""), str)


def _typed[T](value: object, expected: type[T]) -> T:
    if not isinstance(value, expected):
        raise TypeError(value)
    return value
