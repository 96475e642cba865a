"""Time the self-tuning k-NN beside default CatBoost, both on all cores. Run `make bench`."""

import os
import warnings

import xarray as xr
from sklearn.datasets import make_classification

from study.knn import mixed
from study.stored import Experiment, Pieces
from study.timing import hardware, in_fresh_process, seconds, seconds_and_megabytes


def fit_shape(n_rows: int, n_columns: int) -> dict:
    X, y = make_classification(n_rows, n_columns, n_informative=8, n_classes=3, random_state=0)
    model = mixed.auto("classification")
    model.fit(*make_classification(300, 200, random_state=0))  # Compiling is left out.
    # One run, since a second would hold the first one's model while it fits.
    return seconds_and_megabytes(lambda: model.fit(X, y), runs=1)


def compute(pieces: Pieces, table_step: int, most: int, shapes: list[list[int]]) -> xr.Dataset:
    check = mixed.auto("classification").fit(*mixed.synthetic_table(100, "classification"))
    if not shapes:  # Timings do not repeat, so the probe is that one small fit.
        return xr.Dataset({"check": check.best_score_})

    def on_table(table: str, model: str) -> xr.Dataset:
        task, (train, (queries, _)) = mixed.TASK_OF[table], mixed.split(table, 0, most)
        rival = mixed.rival("CatBoost", task, 0, os.cpu_count() or 1)
        fitted = mixed.auto(task) if model == "auto" else rival
        thousand = queries.sample(1000, replace=True, random_state=0)
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            jobs = {
                "fit_seconds": lambda: fitted.fit(*train),
                "one_row_seconds": lambda: fitted.predict(thousand[:1]),
                "thousand_rows_seconds": lambda: fitted.predict(thousand),
            }
            times = {
                name: seconds(job, runs=3 if "fit" in name else 9) for name, job in jobs.items()
            }
        return xr.Dataset(times | {"n_rows": len(train[1])})

    def on_shape(shape: str) -> xr.Dataset:
        found = in_fresh_process(fit_shape, *map(int, shape.split(" x ")))
        return xr.Dataset({f"shape_{name}": value for name, value in found.items()})

    tables = pieces(on_table, table=mixed.CONFIRMATION[::table_step], model=["auto", "CatBoost"])
    result = tables.merge(pieces(on_shape, shape=[f"{n} x {width}" for n, width in shapes]))
    return result.assign_attrs(hardware=hardware())


EXPERIMENT = Experiment(
    __file__,
    compute,
    data=mixed.CONFIRMATION,
    parameters={
        "table_step": 1,
        "most": 1000,
        "shapes": [[5000, 20], [100_000, 20], [1000, 2000], [100, 20_000]],
    },
    probe={"shapes": []},
    tolerance=1e-4,
)

if __name__ == "__main__":
    EXPERIMENT.redo()
