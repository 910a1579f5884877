import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from robot_vision.errors import InputError
from robot_vision.tables import MAX_ROWS, csv_text, read_table, write_table


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "table.csv"

    def read(text, encoding="utf-8"):
        path.write_bytes(text.encode(encoding))
        rows = read_table(path, ("file", "range_mm"), {"image": "file"})
        return [(row.text("file"), row.number("range_mm")) for row in rows]

    return read


@pytest.mark.parametrize(
    "text",
    [
        "file,range_mm\na,1250\nb,12.5\n",
        "\ufeffRange (mm);Image\r\n1250;a\r\n12,5;b\r\n;\r\n",
        "sep=;\nfile;range_mm\na;1.250\nb;12,5",
        'Span 4, north\n\n,,\n FILE , range-mm ,note\n\na, "1,250",x\n# again\nb,1.25E+1\n',
        "file\trange_mm\ra\t1\u00a0250 mm\rb\t12,5mm\r",
        "file,range_mm\na,1250.0,,\nfile,range_mm\nb,+12.50\n",
    ],
)
def test_every_way_of_saving_gives_the_same_values(read, text):
    assert read(text) == [("a", 1250), ("b", 12.5)]


def test_a_name_may_start_like_a_remark(read):
    assert read("file,range_mm\n#1.jpg,5") == [("#1.jpg", 5)]


def test_a_title_in_a_windows_code_page_does_no_harm(read):
    assert read("Höhe\nfile,range_mm\na,\n", "cp1252") == [("a", None)]
    with pytest.raises(InputError, match=r"line 2: file is not UTF-8"):
        read("file,range_mm\nö,1\n", "cp1252")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("file;range_mm\na;900\nb;1.250", "line 3: range_mm '1.250' can be read in two ways"),
        ('file,range_mm\na,"1,250"', "can be read in two ways"),
        ("file,range_mm\na,12,5", "line 2: more cells than headings"),
        ("file,range_mm\na,1.2 m", "line 2: range_mm must be a number"),
        ("file,range_mm\na,1e999", "must be a number"),
        ("file,range_m\na,1", "needs a header line with these columns: file, range_mm"),
        ("file,image,range_mm\na,b,1", "two columns for file"),
        ('file,range_mm\n"a,1\nb,2\n', "line 2: a quotation mark is left open"),
        ("file,range_mm\n" + "a,1\n" * (MAX_ROWS + 1), "limit of 250,000 rows"),
    ],
    ids=lambda value: value[:30],
)
def test_doubt_gives_a_message_not_a_guess(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@given(st.text('a1.,;"\n\r -e\t', max_size=20))
def test_any_body_gives_numbers_or_a_line_number(read, body):
    try:
        assert all(value is None or isinstance(value, float) for _, value in read(f"file,range_mm\n{body}"))
    except InputError as error:
        assert ", line " in str(error)


def test_text_stays_text_and_numbers_stay_numbers(tmp_path):
    row = ["=1+1", " @a", "-x", 'é,"\n', -5, True, None]
    write_table(tmp_path / "a.csv", "abcdefg", [row])
    assert (tmp_path / "a.csv").read_bytes() == csv_text("abcdefg", [row]).encode("utf-8-sig")
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file))[1] == ["'=1+1", "' @a", "'-x", 'é,"\n', "-5", "1", ""]
