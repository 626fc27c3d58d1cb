"""Checks on single arguments, with messages that name the argument and what is allowed."""

from numbers import Real


def real_in_range(name: str, value: object, low: float, high: float) -> float:
    """Return ``value`` as a float, or raise ``ValueError`` unless low ≤ value ≤ high."""
    if isinstance(value, bool) or not isinstance(value, Real) or not low <= value <= high:  # type: ignore[operator]
        raise ValueError(f"{name} must be a number from {low:g} to {high:g}, not {value!r}")
    return float(value)


def integer_in_range(name: str, value: object, low: int, high: int) -> int:
    """Return ``value`` as an int, or raise ``ValueError``. Whole floats such as 1e3 are taken."""
    if (
        isinstance(value, bool)
        or not isinstance(value, Real)
        or not low <= value <= high  # type: ignore[operator]
        or value % 1
    ):
        raise ValueError(f"{name} must be a whole number from {low:,} to {high:,}, not {value!r}")
    return int(value)  # type: ignore[call-overload, no-any-return]
