"""Workbooks and archives, built in memory so that nothing unencrypted touches the disk.

The libraries are imported on first use: most serving processes never export.
"""

from collections.abc import Iterable, Mapping, Sequence
from io import BufferedWriter, BytesIO
from time import localtime

XLSX_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


def workbook(widths: Mapping[str, int], rows: Iterable[Sequence[str | None]]) -> bytes:
    """Every cell is text, so a phone keeps its zero and nothing typed becomes a formula or a link."""
    from xlsxwriter import Workbook

    content = BytesIO()
    with Workbook(content, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        text = book.add_format({"num_format": "@"})
        sheet.write_row(0, 0, list(widths), book.add_format({"bold": True, "bottom": 1}))
        for column, width in enumerate(widths.values()):
            sheet.set_column(column, column, width, text)
        last = 0
        for last, row in enumerate(rows, 1):
            for column, value in enumerate(row):
                if value:
                    sheet.write_string(last, column, value, text)
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, last, len(widths) - 1)
    return content.getvalue()


def locked_workbook(content: bytes, password: str) -> bytes:
    from msoffcrypto.format.ooxml import OOXMLFile

    locked = BytesIO()
    OOXMLFile(BytesIO(content)).encrypt(password, locked)
    return locked.getvalue()


def locked_zip(name: str, pieces: Iterable[bytes], password: str) -> bytes:
    import pyzipper

    locked = BytesIO()
    with pyzipper.AESZipFile(locked, "w", pyzipper.ZIP_DEFLATED, encryption=pyzipper.WZ_AES) as archive:
        archive.setpassword(password.encode())
        member = archive.zipinfo_cls(name, localtime()[:6])
        member.compress_type = archive.compression
        with BufferedWriter(archive.open(member, "w"), 2**16) as file:
            file.writelines(pieces)
    return locked.getvalue()
