"""A table as people save it equals the clean one, or a message names the cause and the line."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from symfdiv.experiments.reading.delimited import read_sheet
from symfdiv.experiments.reading.frames import sheet_of
from symfdiv.experiments.reading.tables import kernel_of, table_of
from symfdiv.model.errors import BadInput

ENTRIES = [[0.5, 1200], [0.25, 3], [7, 0]]


@pytest.fixture
def sheet(tmp_path):
    def saved(text):
        path = tmp_path / "t.csv"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_sheet(path)

    return saved


@pytest.mark.parametrize(
    "text",
    [
        "a,b\n0.5,1200\n0.25,3\n7,0\n",
        "\ufeffa,b\r\n0.5,1200\r\n0.25,3\r\n7,0",
        "a,b\r0.5,1200\r0.25,3\r7,0\r",
        "a;b\n0,5;1200\n0,25;3\n7;0\n",
        "sep=;\na;b\n0,5;1.200\n0,25;3\n7;0\n",
        "a;b\n0.5;1,200\n0.25;3\n7;0\n",
        "a;b\n0,5;1\xa0200\n0,25;3\n7;0\n",
        'a,b\n"0,5",1200\n"0,25",3\n7,0\n',
        'a,b\n0.5,"1,200"\n0.25,3\n7,0\n',
        "a\tb\n0,5\t1200\n0,25\t3\n7\t0\n",
        "# a b\n5e-1   1.2E+03\n 0.25  3\n7 0\n",
        "\n\na,b\n\n0.5,1200\n,\n0.25,3\n \n7,0\n\n",
        "Counts\na,b\n0.5,1200\n0.25,3\n7,0\n",
        "Counts, by class\n\na,b\n0.5,1200\n0.25,3\n7,0\n",
        "Counts, by class\nz,a,b\nu,0.5,1200\nv,0.25,3\nw,7,0\n",
        "Counts, by class\na,b\n0.5,1200\n0.25,3\n7,0\n",
        "Table 1, of 2024, revised;;\n;;\nz;a;b\nu;0,5;1200\nv;0,25;3\nw;7;0\n",
        "Exported,2024\nz,a,b\nu,0.5,1200\nv,0.25,3\nw,7,0\n",
        "Exported,2024\na,b\n0.5,1200\n0.25,3\n7,0\n",
        "Counts\n0,1\n0.5,1200\n0.25,3\n7,0\n",
        '"z","a","b"\n"u, ""or"" so","0.5","1200"\n"two\nlines",0.25,3\nw;x,7,0\n',
        "a,b,\n0.5,1200,\n0.25,3,\n7,0,\n",
        ",,\n,a,b\n,0.5,1200\n,0.25,3\n,7,0\n",
        " a , b \n 0.5 , 1200 \n 0.25 , 3\n7 , 0\n",
        "a,b\n1/2,1200\n1 / 4,6/2\n7,0/5\n",
        "a,b\n\uff10\uff0e\uff15,1200\n0.25,3\n7,0\n",
        "a,b\n50%,1200\n25 %,3\n7,-0\n",
        "-1,+1\n0.5,1200\n0.25,3\n7,0\n",
        "colour,0,1\nred,0.5,1200\ngreen,0.25,3\nblue,7,0\n",
        "outcome,3,8\nu,0.5,1200\nv,0.25,3\nw,7,0\n",
        ",a,b\n0,0.5,1200\n1,0.25,3\n2,7,0\n",
        ",0,1\n0,0.5,1200\n1,0.25,3\n2,7,0\n",
        '"a","b"\n"1",0.5,1200\n"2",0.25,3\n"3",7,0\n',
        "a,b\nu,0.5,1200\nv,0.25,3\nw,7,0\n",
        "id,a,b\n17,0.5,1200\n4,0.25,3\n9,7,0\n",
        "z,a,b\n1,0.5,1200\n2,0.25,3\n3,7,0\n",
        "age,a,b\n0,0.5,1200\n1-5,0.25,3\n6+,7,0\n",
        "a,b,z\n0.5,1200,u\n0.25,3,v\n7,0,w\n",
        "z,a,b\nnone,0.5,1200\nNA,0.25,3\nw,7,0\n",
        "z,a,b,Total\nu,0.5,1200,1200.5\nv,0.25,3,3.25\nw,7,0,7\nTotal,7.75,1203,1210.75\n",
        "z,a,b\nu,0.5,1200\nv,0.25,3\nw,7,0\n,7.75,1203\n",
        "a,b\n0.5,1200\n0.25,3\n7,0\n".join(["```csv\n", "```\n"]),
        "| z | a | b |\n|:--|--:|---|\n| u | 0.5 | 1200 |\n| v | 0.25 | 3 |\n| w | 7 | 0 |\n",
    ],
)
def test_ordinary_spellings_equal_the_clean_file(sheet, text):
    table = table_of(sheet(text))
    assert table.entries.tolist() == ENTRIES
    assert [list(map(float, row)) for row in table.sums(np.arange(3))] == ENTRIES


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("a,b\n", "no rows"),
        ("a\n1\n2\n", "two classes"),
        ("z,a\nu,1\nv,2\n", "two classes"),
        ("a,b\n0,0\n", "are 0"),
        ("10,20\n30,5\n", "line 1: expected a header"),
        ("0.1,0.5\n0.9,0.5\n", "line 1: expected a header"),
        ("1,0\n0,1\n", "line 1: expected a header"),
        ("a,1,2\nb,3,4\nc,5,6\n", "line 1: expected a header"),
        ("Counts\nlow,5,2\nhigh,3,4\n", "line 2: expected a header"),
        ("a,b\n1,2\n3,-4\n", "line 3, column 'b': -4 is negative"),
        ("a,b\n1,2\n\n3,\n5,6\n", "line 4, column 'b': the entry is missing"),
        ("a,b\n,2\n3,4\n", "line 2, column 'a': the entry is missing"),
        ("a,b\n1\n3,4\n5,6\n", "line 2, column 'b': the entry is missing"),
        ("a,b\n1,\n3,\n", "line 2, column 'b': the entry is missing"),
        ("z,a,b\nu,,\nv,3,4\n", "line 2, column 'a': the entry is missing"),
        ("z,a,b\nu,5,\nv,3,4\nw,1,1\n", "line 2, column 'b': the entry is missing"),
        ("z,0,1\nu,5,\nv,3,4\nw,1,1\n", "line 2, column '1': the entry is missing"),
        ("z,a,b\nu,NA,NA\nv,3,4\n", "line 2, column 'a': the entry is missing"),
        ("z,a,b\nu,one,two\nv,3,4\n", "line 2"),
        ("a,b\nl,O\n3,4\n", "line 2"),
        ("a,b\n1O,2O\n3,4\n", "line 2, column 'a'"),
        ("a,b\n\n1O,2O\n3,4\n", "line 3, column 'a'"),
        ("a,b,c\n1O,2,3\n4,5,6\n", "line 2, column 'a': '1O' is not a number"),
        ("a,b,c\n1,2,3\n4,5,6\nx,8,9\n", "line 4, column 'a': 'x' is not a number"),
        ("z, a, b\nu,one,two\nv, 3, 4\n", "line 2"),
        ("a, b\nl, O\n3, 4\n", "line 2"),
        ("| a | b |\n|---|---|\n| 1 | 2 |\n| -- | -- |\n", "line 4, column 'a': the entry is missing"),
        ("a,b\n1,2\n3,inf\n", "line 3, column 'b': 'inf' is not a number"),
        ("a,b\n1,2\n3,1_0\n", "'1_0' is not a number"),
        ("a,b\n1,2\n3,1/0\n", "'1/0' is not a number"),
        ("a,b\n1,2\n3,1e999\n", "past the limit"),
        ("a,b\n1,2\n3,1e-999\n", "too small"),
        ("a,b\n1,2\n3,1,234\n5,6\n", "line 3: the row has 3 cells"),
        ("a,b\n1,234,5\n3,4\n5,6\n", "line 2: the row has 3 cells"),
        ("a,b\n0,1,0,5\n0,9,0,5\n", "line 2: the row has 4 cells"),
        ("a,b\n7,1,5\n3,9,5\n", "the header has 2 names"),
        ("a;b\n1,234;5\n6;7\n", "line 2, column 'a': '1,234' may be 1.234 or 1234"),
        ("a;b\n5;1.234\n6;7\n", "line 2, column 'b': '1.234' may be 1.234 or 1234"),
        ("z,a,b\nu,1,2\nv,3,4\nTotal,4,7\n", "line 4: 'Total' is not the sum"),
        ("z,a,b\nTotal,4,6\nu,1,2\nv,3,4\n", "line 2: 'Total' looks like a row of totals"),
        ("a,b\n1,2\n3,4\n5,7\n9,13\n", "line 5: the row is the sum"),
        ("day,ill,well\n" + "".join(f"{n},3,{n * n}\n" for n in range(1, 7)), "may be no class"),
        ("z,a,b\nu,1,2\nv,3,4\nSource: a survey\n", "line 4"),
        ('z,a,b\n"u,1,2\nv,3,4\nw,5,6\n', "line"),
        ("z,a,b\nu,1,2\ncaf\xe9,3,4\n".encode("latin-1"), "line 3: this is not UTF-8"),
    ],
)
def test_a_fault_is_named_with_its_line(sheet, text, message):
    with pytest.raises(BadInput, match=message):
        table_of(sheet(text))


@pytest.mark.parametrize("header", ["a,b,c", "H0,H1,H2", "x,y,z", "class 1,class 2,class 3", "0,1,2"])
def test_a_rising_column_among_like_headings_is_a_class(sheet, header):
    assert table_of(sheet(header + "".join(f"\n{n},3,{n * n}" for n in range(1, 7)))).entries.shape == (6, 3)


def test_the_number_of_classes_settles_a_rising_column(sheet):
    days = sheet("day,ill,well\n" + "".join(f"{n},3,{n * n}\n" for n in range(1, 7)))
    assert table_of(days, 2).headings == ["ill", "well"] and table_of(days, 3).headings == ["day", "ill", "well"]


@pytest.mark.parametrize("rows", ["1/4,1/8\n1/8,1/8\n1/8,1/4\n1/2,1/2", ".1,.05\n.05,.1\n.05,.15\n.2,.3"])
def test_a_last_row_with_half_of_the_probability_is_an_outcome(sheet, rows):
    table = table_of(sheet(f"a,b\n{rows}"))
    assert len(table.entries) == 4 and not table.notes


def test_entries_are_exact(sheet):
    (sums,) = table_of(sheet("a,b\n0.1,1/3\n0.20000000000000000001,1/6\n")).sums(np.zeros(2, dtype=int))
    assert list(map(str, sums)) == [str(Fraction("0.30000000000000000001")), "1/2"]


def test_arrays_and_frames_read_as_files_do():
    frame = pd.DataFrame(ENTRIES, columns=["a", "b"], index=["u", "v", "w"])
    halves = [[Fraction(1, 2), 1200], ["1/4", 3], [7, 0]]
    for data in (
        ENTRIES,
        halves,
        np.float32(ENTRIES),
        frame,
        frame.reset_index(),
        frame.to_dict("list"),
        frame.convert_dtypes(),
    ):
        assert table_of(sheet_of(data, "the table")).entries.tolist() == ENTRIES
    margins = pd.crosstab(pd.Series(list("uuvw")), pd.Series([0, 1, 1, 0]), margins=True)
    assert table_of(sheet_of(margins, "the table")).entries.tolist() == [[1, 1], [0, 1], [1, 0]]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ([[1, 2], [3, np.nan]], "row 2, column '2': the entry is missing"),
        (np.array([[1, 2], [np.nan, 3]]), "row 2, column '1': the entry is missing"),
        (np.ma.masked_equal([[1, 2], [9, 3]], 9), "row 2, column '1': the entry is missing"),
        (pd.DataFrame({"a": [1, None], "b": [1, 2]}, dtype="Int64"), "row 2, column 'a': the entry is missing"),
        ([[1, 2], [3]], "rows of one length"),
        ([1, 2], "rows of one length"),
        (np.array([[1, -2]]), "-2 is negative"),
    ],
)
def test_bad_arrays_are_refused(data, message):
    with pytest.raises(BadInput, match=message):
        table_of(sheet_of(data, "the table"))


@pytest.mark.parametrize(
    "text",
    [
        "lo,hi\n1,0\n0.25,0.75\n0,1\n",
        "0,1\n1,0\n1/4,3/4\n0,1\n",
        "1,0\n0.25,0.75\n0,1\n",
        "u,1,0\nv,0.25,0.75\nw,0,1\n",
        "z;lo;hi\nw;0;1\nu;1;0\nv;0,25;0,75\n",
        "k,lo,hi\n1,1,0\n2,0.25,0.75\n3,0,1\n",
    ],
)
def test_kernels_are_matched_to_the_outcomes(sheet, text):
    table = table_of(sheet("z,a,b\nu,1,2\nv,3,4\nw,5,1\n"))
    kernel, order = kernel_of(sheet(text), table)
    assert kernel.entries[order].tolist() == [[1, 0], [0.25, 0.75], [0, 1]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("lo,hi\n1,0\n0.5,0.75\n0,1\n", "line 3: the row sums to 1.25"),
        ("lo,hi\n1,0\n0,1\n", "has 2 rows"),
        ("z,lo,hi\nu,1,0\nv,0,1\nx,0,1\n", "only one of them has 'w'"),
    ],
)
def test_bad_kernels_are_refused(sheet, text, message):
    table = table_of(sheet("z,a,b\nu,1,2\nv,3,4\nw,5,1\n"))
    with pytest.raises(BadInput, match=message):
        kernel_of(sheet(text), table)
