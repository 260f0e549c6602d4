"""Reads a file that another program has open, and puts one on disk whole or not at all."""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from secrets import token_hex

from regcore.errors import SourceError


def read_bytes(file: Path) -> bytes:
    if sys.platform != "win32":
        return file.read_bytes()
    import _winapi
    import msvcrt

    # Excel holds a OneDrive workbook with the right to delete it, which `open` does not share.
    read_write_and_delete, existing = 7, _winapi.OPEN_EXISTING
    handle = _winapi.CreateFile(
        str(file), _winapi.GENERIC_READ, read_write_and_delete, 0, existing, 0, 0
    )
    with os.fdopen(msvcrt.open_osfhandle(handle, os.O_RDONLY | os.O_NOINHERIT), "rb") as stream:
        return stream.read()


def save(content: bytes | Callable[[], bytes], file: Path) -> None:
    """Making the content may need the disk too, as a workbook's temporary sheets do."""
    try:
        _replace(content() if callable(content) else content, file.resolve())
    except PermissionError:
        raise SourceError(
            f"{file.name} is open in Excel or another program, or is read-only; close it, or "
            "choose another name or folder."
        ) from None
    except FileNotFoundError, NotADirectoryError:
        raise SourceError(f"There is no folder {file.parent}; choose one that exists.") from None
    except (OSError, ValueError) as error:
        reason = error.strerror if isinstance(error, OSError) else error
        raise SourceError(
            f"{file.name} cannot be written ({reason}); choose another name or folder."
        ) from None


def _replace(content: bytes, file: Path) -> None:
    draft = file.with_name(f".regcore-{token_hex(6)}.tmp")
    try:
        with draft.open("xb") as stream:
            if file.exists():
                # Renaming alone would get past a read-only file, and widen who may read it.
                file.open("r+b").close()
                draft.chmod(file.stat().st_mode)
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)
