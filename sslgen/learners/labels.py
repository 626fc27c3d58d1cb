"""Reading a target column in which some rows have no label."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, column_or_1d

UNLABELLED = -1


def read_classes(y: ArrayLike) -> tuple[NDArray[np.bool_], NDArray[Any]]:
    """Return which rows have a class, and the classes of those rows."""
    column = column_or_1d(y, warn=True)
    if column.dtype.kind == "f":
        missing = not np.isfinite(column).all()
    else:
        # Marks for a missing value (None, NaN, pandas' NA) are neither text nor whole numbers.
        missing = column.dtype == object and not all(map(_is_label, column))
    if missing:
        raise ValueError(
            "Input y contains NaN, None or infinity. For a classifier, mark unlabelled rows with -1"
        )
    _refuse_mangled_marks(column)

    if column.dtype.kind in "OUS":
        labelled = ~np.isin(column.astype(str), ["-1", "-1.0"])
    else:
        labelled = column != UNLABELLED
    labels = column[labelled]
    if labels.dtype == object and not any(isinstance(label, str) for label in labels):
        labels = np.array(labels.tolist())
    return labelled, labels


def encode_classes(y: ArrayLike) -> tuple[NDArray[np.bool_], NDArray[Any], NDArray[np.intp]]:
    """Return which rows have a class, the sorted classes, and each labelled row's index in them."""
    labelled, labels = read_classes(y)
    if not labelled.any():
        raise ValueError("Every row is unlabelled (-1). Label rows of at least two classes")
    check_classification_targets(labels)
    classes, codes = np.unique(labels, return_inverse=True)
    if len(classes) > 1:
        return labelled, classes, codes
    if not labelled.all() and str(classes[0]) in ("1", "+1", "1.0"):
        raise ValueError(
            "y holds only -1 and +1, but -1 marks an unlabelled row, which leaves one class. "
            "If -1 is a class, recode the classes as 0 and 1; otherwise label a second class"
        )
    raise ValueError(
        f"The labelled rows hold only one class ({classes[0]}). Label rows of at least two classes"
    )


def read_targets(y: ArrayLike) -> tuple[NDArray[np.bool_], NDArray[np.float64]]:
    """Return which rows have a regression target, and the targets of those rows."""
    column = column_or_1d(
        check_array(
            y, ensure_2d=False, dtype=np.float64, ensure_all_finite="allow-nan", input_name="y"
        ),
        warn=True,
    )
    labelled = ~np.isnan(column)
    if not labelled.any():
        raise ValueError("Every row is unlabelled (NaN). Give at least one row a target")
    return labelled, column[labelled]


def _is_label(value: object) -> bool:
    if isinstance(value, float | np.floating):
        return bool(np.isfinite(value))
    return isinstance(value, str | int | np.integer | np.bool_)


def _refuse_mangled_marks(column: NDArray[Any]) -> None:
    """NumPy silently changes a -1 that does not fit the array, which would make it a class."""
    if column.dtype.kind == "u" and np.iinfo(column.dtype).max in column:
        raise ValueError(
            f"y holds {np.iinfo(column.dtype).max}, which is what -1 becomes in {column.dtype}. "
            "Convert y to a signed integer type before marking unlabelled rows"
        )
    if column.dtype == "U1" and "-" in column and "+" not in column:
        raise ValueError(
            "y holds '-', which is what -1 becomes in an array of single characters. "
            "Convert y with astype(object) before marking unlabelled rows"
        )
