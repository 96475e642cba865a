import pytest

from neighborlab.tables import read_table

CLEAN = "petal length,width,kind\n1.5,2,NA\n-3e2,4.25,b c\n5,6,NA\n"


def read(tmp_path, text, label="kind", **options):
    path = tmp_path / "table.csv"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_table(path, label, **options)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace("kind", "KIND"),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", ",\n") + ",,,\n\n",
        "\ufeff" + CLEAN,
        ",petal length,width,kind\n0,1.5,2,NA\n1,-3e2,4.25,b c\n2,5,6,NA\n",
    ],
)
def test_every_way_of_saving_gives_the_same_table(tmp_path, text):
    X, y = read(tmp_path, text)
    assert X.to_dict("list") == {"petal length": [1.5, -300, 5], "width": [2, 4.25, 6]}
    assert y.tolist() == ["NA", "b c", "NA"]


def test_labels_are_optional_and_columns_can_be_ignored(tmp_path):
    X, y = read(tmp_path, CLEAN, None, ignore=["kind"])
    assert (X.shape, y) == ((3, 2), None)
    assert read(tmp_path, "a,kind\n1,1\n5,1.0\n2,10\n")[1].tolist() == [1, 1, 10]


@pytest.mark.parametrize(
    ("text", "label", "message"),
    [
        ("My flowers\n" + CLEAN, "kind", "title"),
        ("My flowers,,\n" + CLEAN, "kind", "title"),
        ("Flowers\n1,2\n3,4\n", None, "title"),
        ("1.5,2\n3,4\n5,6\n", None, "column names"),
        (CLEAN.replace(",", ";").replace(".", ","), "kind", "'1,5'.*decimal comma"),
        (CLEAN.replace(".", ","), "kind", "decimal comma"),
        (CLEAN, None, "'kind'.*text column"),
        (CLEAN.replace("4.25", ""), "kind", "'width' has 1 empty cell.*row 3"),
        (CLEAN.replace("4.25", "n/a"), "kind", "'width', row 3: 'n/a'"),
        (CLEAN.replace("b c", ""), "kind", "'kind' has 1 empty cell"),
        (CLEAN.replace("b c", "na"), "kind", "only in case"),
        (CLEAN, "knid", "Did you mean 'kind'"),
        (CLEAN.replace("width", "kind"), "kind", "Two columns"),
        (
            "id,x\n" + "".join(f"{i},{i % 3}\n" for i in range(12)),
            None,
            "'id' only numbers the rows",
        ),
        (CLEAN.encode("utf-16"), "kind", "UTF-8"),
        ("", None, "not a table"),
    ],
)
def test_what_is_in_the_way_is_named(tmp_path, text, label, message):
    with pytest.raises(ValueError, match=message):
        read(tmp_path, text, label)
