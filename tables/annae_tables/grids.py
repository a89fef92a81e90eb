"""From a file's bytes to grids of text cells: one for each sheet, or for each possible separator."""

import csv
import gzip
import io
import math
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from datetime import datetime, time
from xml.etree.ElementTree import ParseError

from charset_normalizer import from_bytes

from annae_tables.errors import TableError

Grid = Iterator[tuple[int, list[str]]]

_GZIP, _ZIP, _OLD_OFFICE = b"\x1f\x8b", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
# A workbook's XML is many times as long as the same cells in CSV.
_XML_GROWTH = 10
_MAX_COLUMNS = 512
_EXCEL_ROWS = 1_048_576


def grids(content: bytes, max_bytes: int) -> Iterator[Grid]:
    if content.startswith(_GZIP):
        content = _unzipped(content, max_bytes)
    if len(content) > max_bytes:
        raise _too_large(max_bytes)
    if content.startswith(_OLD_OFFICE):
        raise TableError(
            "this is an old .xls file or has a password: save it as .xlsx or CSV, without a password",
            "예전 형식(.xls)이거나 암호가 걸린 파일입니다. 암호 없이 .xlsx 또는 CSV로 저장해 주십시오.",
        )
    if content.startswith(_ZIP):
        yield from _sheets(content, max_bytes)
        return
    utf8 = _as_utf8(content)
    for separator in ",\t;|":
        yield _lines(utf8, separator)


def text_lines(content: bytes) -> Iterator[str]:
    """The lines of a plain text file, each with its line break."""
    return io.TextIOWrapper(io.BytesIO(_as_utf8(content)), encoding="utf-8-sig")


def _as_utf8(content: bytes) -> bytes:
    # The default threshold takes a short mix of Hangul, Latin and digits for noise.
    readings = from_bytes(content, cp_isolation=["utf_8", "cp949", "utf_16"], threshold=math.inf)
    # Valid UTF-8 is hardly ever chance, yet the library ranks 째C above °C.
    decoded = min(readings, key=lambda each: "utf_8" not in each.could_be_from_charset, default=None)
    if decoded is None:
        raise TableError(
            "this is not text in UTF-8, UTF-16 or CP949: save it as UTF-8",
            "글자를 읽을 수 없는 파일입니다. 'CSV UTF-8' 또는 .xlsx로 저장해 주십시오.",
        )
    return str(decoded).encode()


def _too_large(max_bytes: int) -> TableError:
    size = f"{max_bytes / 2**20:g} MB"
    return TableError(f"the file holds more than {size}", f"파일이 너무 큽니다. {size}까지 읽을 수 있습니다.")


def _damaged() -> TableError:
    return TableError(
        "the file is damaged, or is neither CSV nor .xlsx",
        "파일이 손상되었거나 CSV, .xlsx 형식이 아닙니다.",
    )


def _unzipped(content: bytes, max_bytes: int) -> bytes:
    try:
        return gzip.GzipFile(fileobj=io.BytesIO(content)).read(max_bytes + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise _damaged() from error


def _lines(utf8: bytes, separator: str) -> Grid:
    stream = io.TextIOWrapper(io.BytesIO(utf8), encoding="utf-8-sig", newline="")
    reader = csv.reader(stream, delimiter=separator, skipinitialspace=True, strict=True)
    number = 1
    try:
        for cells in reader:
            yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        raise TableError(
            f"row {number}: its quotation marks do not pair up ({error})",
            f"{number}행: 큰따옴표의 짝이 맞지 않습니다.",
        ) from error


def _sheets(content: bytes, max_bytes: int) -> Iterator[Grid]:
    import openpyxl  # Slow to import, and most runs read no workbook.

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(member.file_size for member in archive.infolist()) > _XML_GROWTH * max_bytes:
                raise _too_large(max_bytes)
        with warnings.catch_warnings(action="ignore"):  # About styles, which are not read.
            workbook = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
    except (zipfile.BadZipFile, zlib.error, KeyError, OSError, ParseError) as error:
        raise _damaged() from error
    for sheet in workbook.worksheets:
        sheet.reset_dimensions()  # Some writers state a wrong size.
        yield _sheet_rows(sheet.iter_rows(values_only=True))


def _sheet_rows(rows: Iterator[tuple[object, ...]]) -> Grid:
    try:
        for number, values in zip(range(1, _EXCEL_ROWS + 1), rows, strict=False):
            yield number, [_cell_text(value) for value in values[:_MAX_COLUMNS]]
    except (zipfile.BadZipFile, zlib.error, ParseError) as error:
        raise _damaged() from error


def _cell_text(value: object) -> str:
    match value:
        case None:
            return ""
        case datetime() if value.time() == time():
            return value.date().isoformat()
        case float() if value.is_integer():
            return str(int(value))
    return str(value)
