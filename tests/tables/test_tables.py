import gzip
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest

from neighborlab.tables import read_groups, read_table

CLEAN = "petal length,width,kind\n1.5,2,None\n-3e2,4.25,b c\n5,6,None\n"
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


def read(
    tmp_path: Path, text: str | bytes, label: str | None = "kind", **options: Any
) -> tuple[pd.DataFrame, Any]:
    path = tmp_path / "table.csv"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_table(path, label, **options)


def table(**columns: Any) -> str:
    return pd.DataFrame({"x": 0.5, "kind": "a"} | columns).to_csv(index=False)


def texts(column: pd.Series) -> list[str]:
    return column.astype(object).tolist()


def draw(high: int, size: int) -> np.ndarray:
    return np.random.default_rng(0).integers(high, size=size)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace("kind", "KIND"),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",\n") + ",,,\n\n",
        CLEAN.replace("\n", "\n\n  \n"),
        CLEAN.replace(" c", "\xa0c"),
        "\ufeff" + CLEAN,
        "\n" + CLEAN,
        "\r\n,,\r\n" + CLEAN,
        "My flowers\n" + CLEAN,
        "My flowers,,\n,,\n" + CLEAN,
        "Flowers, 2024\n" + CLEAN,
        "# Measured in May, June, July, August\n#by hand\n" + CLEAN,
        "Flowers\nfrom Kew\nin cm\nall fresh\nall red\n" + EUROPEAN,
        ("\n" + CLEAN).replace("\n", "\r"),
        EUROPEAN,
        EUROPEAN.replace(";", "\t"),
        "\ufeffsep=;\r\n" + EUROPEAN,
        CLEAN.replace("1.5", '"1,5"').replace("4.25", '"4,25"'),
        ",petal length,width,kind\n0,1.5,2,None\n4,-3e2,4.25,b c\n2,5,6,None\n",
        '"","petal length","width","kind"\n"p",1.5,2,"None"\n"q",-3e2,4.25,"b c"\n"r",5,6,"None"',
    ],
)
def test_every_way_of_saving_gives_the_same_table(tmp_path: Path, text: str) -> None:
    X, y = read(tmp_path, text)
    expected = pd.DataFrame({"petal length": [1.5, -300, 5], "width": [2, 4.25, 6]})
    pd.testing.assert_frame_equal(X, expected)
    assert y.tolist() == ["None", "b c", "None"]


def test_a_compressed_file_is_read(tmp_path: Path) -> None:
    (path := tmp_path / "table.csv.gz").write_bytes(gzip.compress(CLEAN.encode()))
    assert read_table(path, "kind")[0]["width"].tolist() == [2, 4.25, 6]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Mass, g;Length;y\n1.5;2;3\n", {"Mass, g": [1.5], "Length": [2], "y": [3]}),
        ("Mass, g;Length;y\n1,5;2;3\n", {"Mass, g": [1.5], "Length": [2], "y": [3]}),
        ("Mass, g\tLength\ty\n1.5\t2\t3\n", {"Mass, g": [1.5], "Length": [2], "y": [3]}),
        ("k,share of 'yes' votes,a\n1,2,3\n", {"k": [1], "share of 'yes' votes": [2], "a": [3]}),
        ("a;b,c\n1,2\n", {"a;b": [1], "c": [2]}),
        ('"a\nb";c\n1;2\n', {"a\nb": [1], "c": [2]}),
        ("petal length\n1.5\n2\n", {"petal length": [1.5, 2]}),
        ("# of rooms,b\n1,2\n", {"# of rooms": [1], "b": [2]}),
        ('a,b\n"2,492.21",$5\n3,-$6.50\n', {"a": [2492.21, 3], "b": [5, -6.5]}),
        ("a;b\n2.492,21;81%\n1.200;7,5 %\n", {"a": [2492.21, 1200], "b": [81, 7.5]}),
        ("a;b\n2\xa0492,21;(5)\n3;\u22126\n", {"a": [2492.21, 3], "b": [-5, -6]}),
        ("a,b\n0.5-,\uff11\uff0e\uff15\n", {"a": [-0.5], "b": [1.5]}),
        ("a;b\n950;2,5\n1.200;3\n", {"a": [950, 1200], "b": [2.5, 3]}),
        ('a,b\n950,"2,5"\n1.200,3\n', {"a": [950, 1200], "b": [2.5, 3]}),
        ('a,b\n950,2.5\n"1,200",3\n', {"a": [950, 1200], "b": [2.5, 3]}),
        ("a\n" + '950\n"1,200"\n' * 10, {"a": [950, 1200] * 10}),
        ("a;b\n0.5;1.200\n", {"a": [0.5], "b": [1.2]}),
        ("a,b\n#DIV/0!,1\n2,#REF!\n", {"a": [np.nan, 2], "b": [1, np.nan]}),
        ("a,b\n1,\n", {"a": [1], "b": [np.nan]}),
        ("0,1\n5,7\n", {"0": [5], "1": [7]}),
        ("a;b\n" + "1,234;2\n" * 20, {"a": [1.234] * 20, "b": [2] * 20}),
        ("a;b\n" + "1;2\n" * 200 + "1,5;2\n", {"a": [1] * 200 + [1.5], "b": [2] * 201}),
        ("a,b\nTrue,FALSE\nFalse,TRUE\n", {"a": [1, 0], "b": [0, 1]}),
        ("a,b\nTrue,1\n,2\nFalse ,?\n", {"a": [1, np.nan, 0], "b": [1, 2, np.nan]}),
        ("a,b\n1,2\nNA,NA\n\n3,NA \n", {"a": [1, np.nan, 3], "b": [2, np.nan, np.nan]}),
    ],
)
def test_cells_are_read_as_a_spreadsheet_shows_them(
    tmp_path: Path, text: str, expected: dict[str, list[float]]
) -> None:
    X, y = read(tmp_path, text, None)
    pd.testing.assert_frame_equal(X, pd.DataFrame(expected, dtype=float))
    assert y is None


def test_text_becomes_categories_and_gaps_become_nan(tmp_path: Path) -> None:
    text = "age, sex, aid, kind\n39, M, None, a\n?, F , ?, b\nNA, , Loan, a\n, F, NA, b\n"
    expected = {
        "age": [39, np.nan, np.nan, np.nan],
        "sex": pd.Categorical(["M", "F", None, "F"]),
        "aid": pd.Categorical(["None", None, "Loan", None]),
    }
    pd.testing.assert_frame_equal(read(tmp_path, text)[0], pd.DataFrame(expected))


def test_many_categories_with_a_few_rare_ones_are_accepted(tmp_path: Path) -> None:
    countries = [f"country {i}" for i in [*draw(150, 2000), *range(150, 180)]]
    assert read(tmp_path, table(country=countries))[0]["country"].tolist() == countries


def test_ignored_columns_are_not_judged(tmp_path: Path) -> None:
    text = table(empty="", id=range(12), name=list("abcdefghijkl"), rooms="1,2")
    X, _ = read(tmp_path, text, ignore=["empty", "id", "name", "rooms"])
    assert X.to_dict("list") == {"x": [0.5] * 12}


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        (["1", "+1", "1.0", "-1", "10"], [1, 1, 1, -1, 10]),
        (["0.5", "0.50", "2"], ["0.5", "0.5", "2"]),
        (["1", "1.0", "other"], ["1", "1", "other"]),
        (["K\xf6ln", "Ko\u0308ln"], ["K\xf6ln", "K\xf6ln"]),
        (["True", "False"], ["True", "False"]),
        (["007", "07", "120"], ["007", "07", "120"]),
        (["01", "02"], [1, 2]),
        (["1", "1,1", "1,10"], ["1", "1,1", "1,10"]),
        (["10%", "20%"], ["10%", "20%"]),
        ([f"${i}.5" for i in range(30)], [i + 0.5 for i in range(30)]),
        (["a", "A", "None"], ["a", "A", "None"]),
        ([str(10**17), str(10**17 + 1)], [str(10**17), str(10**17 + 1)]),
        (list(range(1000, 1300)) * 3, list(range(1000, 1300)) * 3),
        ([0] * 100 + list(range(40)), [0] * 100 + list(range(40))),
    ],
)
def test_labels(tmp_path: Path, labels: list[Any], expected: list[Any]) -> None:
    y = read(tmp_path, table(kind=labels))[1]
    assert y.tolist() == expected
    assert y.dtype.kind == np.array(expected).dtype.kind


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-03-05", "2024-11-23"],
        ["2024/03/05", "2024/11/23"],
        ["05.03.2024", "23.11.2024"],
        ["3/5/24", "11/23/24"],
        ["05/03/2024 00:00", "23/11/2024"],
        ["5 Mar 2024", "23 Nov 2024"],
        ["March 5, 2024", "November 23, 2024"],
        ["05-Mar-24", "23-Nov-24"],
        ["2024-03-05T01:00:00+01:00", "2024-11-23T00:00:00Z"],
    ],
)
def test_dates(tmp_path: Path, cells: list[str]) -> None:
    found = read(tmp_path, table(when=[*cells, None]))[0]["when"]
    assert found.tolist() == [pd.Timestamp(2024, 3, 5), pd.Timestamp(2024, 11, 23), pd.NaT]


@pytest.mark.parametrize(
    "cells",
    [
        ["0", "1", "2", "3+"],
        ["2", "3", "4", "5more"],
        ["007", "07", "120"],
        ["1", "1,3", "1,10", "1,1"],
        [str(10**17), str(10**17 + 1)],
        [f"town {i}" for i in range(301)],
    ],
)
def test_different_codes_stay_different(tmp_path: Path, cells: list[str]) -> None:
    found = read(tmp_path, table(code=cells * 3))[0]["code"]
    assert found.dtype == "category" and texts(found) == cells * 3


def test_a_code_far_down_a_file_keeps_its_zeros(tmp_path: Path) -> None:
    cells = ["7"] * 300_000 + ["007", "7", "A"]
    assert texts(read(tmp_path, table(code=cells))[0]["code"]) == cells
    assert texts(read(tmp_path, table(code=cells[:-1]))[0]["code"]) == cells[:-1]


def test_what_a_file_cannot_settle_stays_text_with_one_warning(tmp_path: Path) -> None:
    text = "rent;when;kind\n950;03/04/2024;a\n1.200;05/04/2024;b\n"
    with pytest.warns(UserWarning, match=r"(?s)'rent': '1.200'.*'when': day and month"):
        X, _ = read(tmp_path, text)
    assert X.to_dict("list") == {"rent": ["950", "1.200"], "when": ["03/04/2024", "05/04/2024"]}


def test_reading_does_not_judge(tmp_path: Path) -> None:
    names = [f"N{i}" for i in range(30)]
    X, _ = read(tmp_path, table(id=range(30), name=names, empty="", dose=[*range(29), "lost"]))
    assert X["id"].tolist() == list(range(30)) and texts(X["name"]) == names
    assert X["empty"].isna().all() and X["dose"].iloc[-1] == "lost"


REFUSED: list[tuple[str | bytes, str | None, str]] = [
    ("Flowers\n1,2\n3,4\n", None, "column names"),
    ("1.5,2\n3,4\n5,6\n", None, "column names"),
    ("1,5;2\n3;4\n5;6\n", None, "column names"),
    ("1.5,a\n3,a\n5,b\n", None, "column names"),
    ("a,,b\n1,2,3\n", None, "column 2 has no name"),
    ("a,kind\n", "kind", "no rows"),
    ("", None, "not a table"),
    (CLEAN.encode("utf-16"), "kind", "UTF-8"),
    (CLEAN, "knid", "Did you mean 'kind'"),
    (CLEAN.replace("width", "kind"), "kind", "Two columns"),
    (CLEAN.replace(".", ","), "kind", "row 2.*decimal comma"),
    ("a,b\n\n1,2,3\n4,5,6\n", None, "column names"),
    ("a,b\n1,2,3\n4,5,6\n", None, "row 2: .* and this row 3"),
    ("a,b,c\n1,2,3\n\n4,5\n6,7,8\n", None, "row 4: .* and this row 2"),
    ('\n\na,b\n1,"x\ny"\n\n\n2,x\n3\n', None, "row 8: .* and this row 1"),
    ('a,b,c\n1,x,2\n3,"y,4\n5,z",6\n7,x,8\n', None, "row 3: a quotation mark"),
    ('a,b,c\n1,x,2\n3,"y,4\n5,z,6\n', None, "row 3: .* quotation mark"),
    (table(kind=[0, 1, "NA", 1, "?", ""]), "kind", r"3 missing.*4 \('NA'\).*6 \('\?'\).*7 \(''"),
    ("a,kind\n1,b\nNA,NA\n", "kind", "missing label.*row 3"),
    (CLEAN.replace("b c", "none"), "kind", "only in case"),
]


@pytest.mark.parametrize(("text", "label", "message"), REFUSED, ids=[case[2] for case in REFUSED])
def test_what_is_in_the_way_is_named(
    tmp_path: Path, text: str | bytes, label: str | None, message: str
) -> None:
    with pytest.raises(ValueError, match=message):
        read(tmp_path, text, label)


def test_groups_line_up_with_the_rows(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("x,who\n1,007\n\n5,ann\n2,007\n")
    assert read_groups(path, "who").tolist() == ["007", "ann", "007"]
    assert len(read_table(path, ignore=["who"])[0]) == 3


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"", "not a table"), (b"x,who\n1,a\n2\n", "row 3"), (b"x,who\n1,K\xf6ln\n", "UTF-8")],
)
def test_groups_get_the_same_messages(tmp_path, content, message):
    (path := tmp_path / "table.csv").write_bytes(content)
    with pytest.raises(ValueError, match=message):
        read_groups(path, "who")
