import gzip
import io
from datetime import date, datetime, time

import openpyxl
import pytest

from annae_tables import BadRows, TableError, parse_date, parse_integer, parse_number, parse_time, read_table

COLUMNS = {"name": ["이름"], "count": ["건수"], "note": []}
EXPECTED = [{"name": "김똠", "count": "3", "note": ""}, {"name": "이, 하나", "count": "12", "note": ""}]
CLEAN = 'name,count\n김똠,3\n"이, 하나",12\n'


def cells(content, **options):
    return [row.cells for row in read_table(content, COLUMNS, optional=["note"], **options).rows]


def workbook(*sheets):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


SAVED_FORMS = {
    "utf-8": CLEAN.encode(),
    "bom": CLEAN.encode("utf-8-sig"),
    "cp949": CLEAN.replace("\n", "\r\n").encode("cp949"),
    "utf-16 tabs": "이름\t건수\n김똠\t3\n이, 하나\t12\n".encode("utf-16"),
    "semicolons": 'sep=;\n"Count";"NAME"\n3;김똠\n12;이, 하나\n'.encode(),
    "title and gaps": '1월 명단\n\n 이름 ,건수(건),기타\n김똠 ,3,x\n,,\n\n"이, 하나",12\n'.encode(),
    "gzip": gzip.compress(CLEAN.encode()),
    "xlsx": workbook([["안내"]], [["명단"], [], ["이름", "건수"], ["김똠", 3.0], [], ["이, 하나", 12]]),
}


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_every_saved_form_gives_the_same_rows(form):
    assert cells(SAVED_FORMS[form]) == EXPECTED


def test_rows_are_numbered_as_an_editor_shows_them():
    table = read_table(b'title\n\nname,count\n"a\nb",1\n\nc,2\n', COLUMNS, optional=["note"])
    assert table.columns == ("name", "count")
    assert [row.number for row in table.rows] == [4, 7]


def test_excel_dates_come_as_days():
    content = workbook([["name", "count"], [datetime(2027, 1, 4), time(9, 30)]])  # noqa: DTZ001
    [row] = cells(content)
    assert (parse_date(row["name"]), parse_time(row["count"])) == (date(2027, 1, 4), time(9, 30))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "name / 이름, count"),
        (b"name,total\na,1\n", "columns: count"),
        ("name,이름,count\n".encode(), "two columns"),
        (b"name,count\na,b,1\n", "row 2 has more cells"),
        (b'name,count\na,1\n"b,2\nc,3\n', "row 3: its quotation marks"),
        (b"\xd0\xcf\x11\xe0" + bytes(99), "password"),
        (b"PK\x03\x04 broken", "damaged"),
        (gzip.compress(CLEAN.encode())[:-9], "damaged"),
        (gzip.compress(bytes(2**22)), "more than 1 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_its_cause(content, cause):
    with pytest.raises(TableError, match=cause):
        cells(content, max_bytes=2**20)


@pytest.mark.parametrize(
    "cell",
    [
        "2027-01-14",
        "2027. 1. 14.",
        "20270114",
        "2027년 1월 14일 (목)",
        "2027/1/14 09:00",
        "14 Jan 2027",
        "46401",
    ],
)
def test_date_spellings(cell):
    assert parse_date(cell) == date(2027, 1, 14)


@pytest.mark.parametrize(
    ("parse", "cell", "value"),
    [
        (parse_time, "오후 2:30", time(14, 30)),
        (parse_time, "2:30 PM", time(14, 30)),
        (parse_time, "오전 9시 반", time(9, 30)),
        (parse_time, "오후 12시", time(12)),
        (parse_number, "1,234.5", 1234.5),
        (parse_number, "-1,5", -1.5),
        (parse_integer, "12,000", 12000),
    ],
)
def test_time_and_number_spellings(parse, cell, value):
    assert parse(cell) == value


@pytest.mark.parametrize(
    ("parse", "cell"),
    [
        (parse_date, "01/02/2027"),
        (parse_date, "27-01-02"),
        (parse_date, "2027-02-30"),
        (parse_date, "2027"),
        (parse_time, "25:00"),
        (parse_number, "nan"),
        (parse_integer, "12.000"),
    ],
)
def test_doubtful_cells_are_refused(parse, cell):
    with pytest.raises(TableError, match=cell):
        parse(cell)


def test_bad_rows_are_reported_together():
    bad = BadRows()
    for number, cell in enumerate(["1", "x", "3", "y"], 2):
        with bad.checking(number):
            parse_integer(cell)
    with pytest.raises(TableError, match=r"row 3: 'x'.*\nrow 5: 'y'"):
        bad.raise_if_any()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("text", ["°C", "voilà bébé"])
def test_unicode_that_could_also_be_cp949_stays_as_written(text, encoding):
    (row,) = read_table(f"unit\n{text}\n".encode(encoding), {"unit": ()}).rows
    assert row.cells == {"unit": text}
