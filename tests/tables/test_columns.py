"""A model decides what each column is, once, and reads all later rows by that decision."""

import datetime
import warnings
from enum import StrEnum

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from neighborlab import AutoKNNClassifier, ThresholdedKNNClassifierCV, sweep
from neighborlab.knn.recipes import Choices, Recipe
from neighborlab.tables import read_table
from neighborlab.tables.frames import as_frame
from neighborlab.tables.levels import UNSEEN
from neighborlab.tables.schema import Schema

QUICK = Choices((Recipe("standardized", "plain", 2),), (0,), ("linear",), 1)
DAYS = pd.date_range("2023-11-01", periods=200)


def learn(**columns):
    return Schema.learn(pd.DataFrame(columns))


def draw(high, size):
    return np.random.default_rng(0).integers(high, size=size)


def european(numbers):
    return [f"{x:,.2f}".translate(str.maketrans(",.", ".,")) for x in numbers]


# Each makes the values from which a column's cells are drawn.
VALUES = {
    "number": lambda rng: rng.normal(size=40).round(4),
    "count": lambda rng: rng.integers(5000, size=40),
    "count with commas": lambda rng: [f"{n:,}" for n in [12_345_678, *rng.integers(9000, size=9)]],
    "money": lambda rng: [f"${x:,.2f}" for x in rng.lognormal(7, size=40)],
    "european": lambda rng: european(rng.lognormal(7, size=40)),
    "dash": lambda rng: ["-", "1.5", "2", "3"],
    "flag": lambda rng: [True, False],
    "maybe": lambda rng: ["true", "false", "unknown"],
    "code": lambda rng: ["01", "02", "A", "B"],
    "padded": lambda rng: ["007", "07", "7", "120"],
    "long code": lambda rng: [str(10**17), str(10**17 + 1), "x"],
    "children": lambda rng: ["0", "1", "2", "3+", "None"],
    "price or free": lambda rng: ["$5", "$7.50", "free"],
    "genotype": lambda rng: ["AA", "Aa", "aa"],
    "town": lambda rng: [f"St. {i}, north" for i in range(12)],
    "date": lambda rng: DAYS,
    "zoned": lambda rng: DAYS.tz_localize("Europe/Berlin"),
    "day first": lambda rng: DAYS.strftime("%d/%m/%Y"),
    "month name": lambda rng: DAYS.strftime("%d %b %Y"),
    "date or never": lambda rng: ["2024-01-01", "2024-02-01", "never"],
    "duration": lambda rng: pd.to_timedelta(rng.integers(10**6, size=40), "s"),
    "name": lambda rng: [f"N{i}" for i in range(10_000)],
}


WITH_POINTS = ("number", "count with commas", "money", "dash", "price or free")


@settings(max_examples=60)
@given(st.integers(0, 2**32), st.sampled_from(",;\t"), st.booleans())
def test_rows_get_the_same_predictions_however_they_come(tmp_path_factory, seed, mark, from_file):
    rng, path = np.random.default_rng(seed), tmp_path_factory.mktemp("tables") / "rows.csv"
    frame = pd.DataFrame({"anchor": rng.integers(9, size=90)})
    names = rng.choice(list(VALUES), 4, replace=False).tolist()
    if "european" in names:  # A table has one decimal mark.
        names = [name for name in names if name not in WITH_POINTS]
    for name in names:
        cells = pd.Series(VALUES[name](rng)).sample(90, replace=True, random_state=rng)
        frame[name] = cells.reset_index(drop=True).mask(rng.random(90) < rng.choice([0, 0.2]))

    def through_a_file(rows):
        rows.to_csv(path, sep=mark, index=False)
        with warnings.catch_warnings(action="ignore"):  # A few rows cannot settle every column.
            return read_table(path)[0]

    training = through_a_file(frame) if from_file else frame
    model = AutoKNNClassifier(choices=QUICK).fit(training, rng.integers(3, size=90))
    expected = model.predict_proba(training)
    for size in (1, 1, 2, 12):
        rows = rng.choice(90, size, replace=False)
        alone = pd.DataFrame(frame.iloc[rows].to_dict("records"))
        for new in (alone, through_a_file(alone)):
            np.testing.assert_allclose(model.predict_proba(new), expected[rows], atol=1e-6)


@pytest.mark.parametrize(
    ("training", "new", "expected"),
    [
        ([" oak", "elm"], ["oak", "Oak", "OAK ", "ash", None], [1, 1, 1, UNSEEN, np.nan]),
        (pd.Categorical([1.0, 2.0]), ["1.0", "2", "02"], [0, 1, 1]),
        (pd.Categorical([1, 2]), [2.0, np.nan], [1, np.nan]),
        (["AA", "Aa", "aa"], ["aa", "Aa", "AA", "aA"], [2, 1, 0, UNSEEN]),
        (["true", "false", "unknown"], [1.0, 0.0], [1, 0]),
        ([1.5, 2.5], ["3", "NULL", "?", "-", "1,200"], [3, np.nan, np.nan, np.nan, 1200]),
        (["1.5", "NULL", "?", "#DIV/0!"], [7], [7]),
        (pd.Categorical(["b", "c"], [*"cab"], ordered=True), [*"abcd"], [1, 2, 0, np.nan]),
        (["23/01/70", "24/01/70"], ["31/12/69", "01/01/60", "01/01/00"], [-1, -3653, 10957]),
        (["06:00", "13:45"], ["12:00", "18:00:00"], [0.5, 0.75]),
        (["23/01/1970", "24/01/1970"], ["02/01/1970", "1970-01-03"], [1, 2]),
    ],
)
def test_new_cells_are_read_as_in_training(training, new, expected):
    schema, _ = learn(a=pd.concat([pd.Series(training)] * 2, ignore_index=True))
    np.testing.assert_equal(schema.read(pd.DataFrame({"a": new}))[:, 0], np.array(expected, float))


def test_a_number_that_could_be_either_of_two_codes_is_refused():
    schema, _ = learn(a=["007", "07", "120"] * 2)
    with pytest.raises(ValueError, match=r"'a': as a number.*\['007', '07'\]"):
        schema.read(pd.DataFrame({"a": [7]}))


@pytest.mark.parametrize(
    "column",
    [
        DAYS.astype(str),
        DAYS.to_numpy("datetime64[s]"),
        [day.date() for day in DAYS],
        DAYS.tz_localize("UTC").tz_convert("Asia/Tokyo"),
        DAYS - DAYS[0],
        [datetime.timedelta(days=n) for n in range(200)],
        pd.Categorical(
            [f"level {n}" for n in range(200)], [f"level {n}" for n in range(200)], True
        ),
    ],
)
def test_dates_durations_and_ordered_levels_are_quantities(column):
    X, is_late = pd.DataFrame({"when": column}), np.arange(200) >= 100
    assert (np.diff(Schema.learn(X)[1][:, 0]) == 1).all()
    assert AutoKNNClassifier().fit(X[::2], is_late[::2]).score(X[1::2], is_late[1::2]) > 0.98


@pytest.mark.parametrize("n_towns", [50, 200, 1000])
def test_any_number_of_categories_can_decide_the_class(n_towns):
    rng = np.random.default_rng(0)
    towns, label_of = rng.integers(n_towns, size=6000), rng.integers(2, size=n_towns)
    X = pd.DataFrame({"town": [f"town {i}" for i in towns], "noise": rng.normal(size=6000)})
    n = max(2000, 5 * n_towns)
    model = AutoKNNClassifier().fit(X[:n], label_of[towns[:n]])
    assert model.score(X[n:], label_of[towns[n:]]) >= 0.97


class Tree(StrEnum):
    OAK = "oak"
    ELM = "elm"


def test_every_library_gives_the_same_values():
    frame = pd.DataFrame(
        {
            "_mask": [1.5, None, 3, 4],
            "zip": pd.Categorical(["10001", "94110", "10001", None]),
            "size": pd.Categorical([*"slms"], [*"sml"], ordered=True),
            "tree": ["oak", "elm", None, "oak"],
            "when": DAYS[:4].tz_localize("Europe/Berlin"),
            "wait": DAYS[:4] - DAYS[0],
            "owns": [True, None, False, True],
        }
    )
    schema, expected = Schema.learn(frame)
    assert schema.is_category.tolist() == [False, True, False, True, False, False, False]
    in_polars = pl.from_pandas(frame).cast({"size": pl.Enum([*"sml"])})
    others = [frame.assign(tree=[Tree.OAK, np.str_("elm"), None, "oak"]), frame.convert_dtypes()]
    in_arrow = pa.Table.from_pandas(frame)
    others += [in_polars, in_arrow, in_arrow.to_pandas(types_mapper=pd.ArrowDtype)]
    model = AutoKNNClassifier(choices=QUICK).fit(frame, [0, 1, 0, 1])
    for other in others:
        other_schema, values = Schema.learn(as_frame(other))
        np.testing.assert_equal(values, expected)
        assert np.array_equal(other_schema.is_category, schema.is_category)
        assert np.array_equal(model.predict_proba(other), model.predict_proba(frame))


@pytest.mark.parametrize(
    "values",
    [
        draw(80, 200),
        draw(200, 200),
        draw(10**6, 200),
        draw(30, 12),
        np.arange(0, 500, 5),
        np.arange(1990, 2020),
    ],
)
def test_whole_measurements_are_not_identifiers(values):
    assert learn(paid=values, other=0.5)[0].left_out == {}


@pytest.mark.parametrize(
    "columns",
    [
        {"n": range(10)},
        {"n": [*range(5), *range(6, 13)]},
        {"n": [*range(5), None, *range(6, 13)]},
        {"n": [*range(50), *range(9000, 9050)]},
        {"n": [*range(100), 7]},
        {"n": np.random.default_rng(0).permutation(200)},
        {"n": np.random.default_rng(0).permutation(600)[:200]},
        {"n": [f"{n:04}" for n in range(50)]},
        {"patient_id": draw(10**6, 20)},
        {"rownames": np.arange(0, 500, 5)},
        {"ID": np.arange(100).repeat(2)},
    ],
)
def test_identifiers_are_left_out(columns):
    schema, values = learn(**columns, other=0.5)
    assert schema.left_out == dict.fromkeys(columns, "it only numbers the rows")
    assert (values == 0.5).all()


def test_what_is_left_out_is_said_and_never_read():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"rownames": range(200), "noise": rng.normal(size=200), "note": None})
    X["who"], y = [f"N{i}" for i in range(200)], np.arange(200) >= 100
    model = AutoKNNClassifier().fit(X, y)
    assert list(model.left_out_) == ["rownames", "note", "who"] and model.best_score_ < 0.7
    assert "'note' is left out: it is empty" in model.summary_
    later = X.assign(rownames="x", note="call back", who=np.inf)
    assert np.array_equal(model.predict_proba(later), model.predict_proba(X))
    for tune in (ThresholdedKNNClassifierCV().fit, sweep):
        with pytest.raises(ValueError, match=r"\['rownames'\] only number the rows"):
            tune(X[["rownames", "noise"]], y)
    with pytest.raises(ValueError, match=r"no column to learn from.*'who'"):
        AutoKNNClassifier().fit(X[["who"]], y)


def test_one_message_names_every_column_at_fault():
    columns = {
        "tree": ["oak", "elm"] * 15,
        "dose": [*map(str, range(29)), "lost"],
        "ratio": [1, np.inf] * 15,
        "when": ["03/04/2024", "05/04/2024"] * 15,
        "both": ["23/04/2024", "04/23/2024"] * 15,
        "share": ["5%", "0.05"] * 15,
        "marks": ["1.5", "2,5"] * 15,
    }
    with pytest.raises(ValueError, match="cannot be read") as caught:
        learn(**columns)
    lines = str(caught.value).splitlines()[1:-1]
    assert [line.split("'")[1] for line in lines] == list(columns)[1:]
    assert "'lost' in row 29" in lines[0] and "row 1 holds infinity" in lines[1]


def test_a_word_among_a_few_numbers_that_came_as_text_is_a_gap():
    found = learn(grade=["9", "10", "11"] * 3)[0].read(pd.DataFrame({"grade": ["10", "other"]}))
    np.testing.assert_array_equal(found, [[10], [np.nan]])


def test_a_word_where_training_had_numbers_is_refused():
    with pytest.raises(ValueError, match="'a': 'low' in row 0 is not a number"):
        learn(a=[1.5, 2.5])[0].read(pd.DataFrame({"a": ["low"]}))


def test_a_file_that_stays_ambiguous_is_refused_in_fit(tmp_path):
    (path := tmp_path / "rents.csv").write_text("rent;y\n" + "950;a\n1.200;b\n2.450;b\n" * 10)
    with pytest.warns(UserWarning, match="'rent'"):
        X, y = read_table(path, "y")
    with pytest.raises(ValueError, match=r"'rent': '1.200' may or may not have decimals"):
        AutoKNNClassifier().fit(X, y)


@pytest.mark.parametrize("tuner", [AutoKNNClassifier, ThresholdedKNNClassifierCV])
def test_a_name_that_comes_twice_is_named(tuner):
    with pytest.raises(ValueError, match="Two columns are named 'a'"):
        tuner().fit(pd.DataFrame(np.eye(3), columns=[*"aba"]), [0, 1, 0])
