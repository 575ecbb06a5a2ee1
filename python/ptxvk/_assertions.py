"""The assertion for tests."""

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import Array, Memory, memory_of

_PTX_KINDS = {"b": "u", "u": "u", "i": "s", "f": "f"}


def assert_close(
    found: ArrayLike,
    expected: ArrayLike,
    *,
    ulp: float | None = None,
    abs: float | None = None,
    rel: float | None = None,
    name: str = "result",
) -> None:
    """Judges a result as `ptxvk compare` does, and fails in the same words.

    Integers must be equal. A float must have the expected bits, unless both are NaN, or be within
    any one of the tolerances. If `expected` is more precise than `found`, errors are measured from
    its exact value, in fractions of an ULP, and the nearest float always passes.
    """
    __tracebackhide__ = True
    tolerance = ulp, abs, rel
    if not all(limit is None or limit >= 0 for limit in tolerance):
        raise ValueError(f"a tolerance must be 0 or more, and ulp, abs and rel are {tolerance}")
    ours, theirs = np.asarray(found), np.asarray(expected)
    if theirs.ndim == 0:
        theirs = np.broadcast_to(theirs, ours.shape)
    if ours.shape != theirs.shape:
        raise AssertionError(f"{name}: its shape is {ours.shape}, expected {theirs.shape}")
    text = _native.describe_difference(name, ours.shape, *_comparable(ours, theirs), tolerance)
    if text is not None:
        raise AssertionError(text)


def _comparable(found: Array, expected: Array) -> tuple[tuple[str, Memory], tuple[str, Memory]]:
    for array in found, expected:
        if array.dtype.kind not in _PTX_KINDS or array.itemsize > 8:
            raise TypeError(f"cannot compare {array.dtype}; give integers, or floats up to float64")
    if found.dtype.kind == "f":
        is_same = np.can_cast(expected.dtype, found.dtype, "equiv")
        return _typed(found), _typed(expected if is_same else expected.astype(np.float64))
    with np.errstate(invalid="ignore"):
        narrowed = expected.astype(found.dtype)
    if np.array_equal(narrowed, expected):
        return _typed(found), _typed(narrowed)
    common = np.result_type(found, expected)
    if common.kind == "f":
        raise AssertionError(f"the result is {found.dtype}, which cannot hold what is expected")
    return _typed(found.astype(common)), _typed(expected.astype(common))


def _typed(array: Array) -> tuple[str, Memory]:
    return f"{_PTX_KINDS[array.dtype.kind]}{8 * array.itemsize}", memory_of(array)
