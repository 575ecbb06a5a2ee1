"""Converts Python values for a kernel's parameters and a module's variables."""

import struct
from collections.abc import Iterator
from typing import TypeAlias

import numpy as np

from ._arrays import Array, Buffers, memory_of
from ._native import Slot, Value

Argument: TypeAlias = "Array | np.generic | int | float | bytes | tuple[Argument, ...] | None"

_FLOAT_FORMATS = {2: "=e", 4: "=f", 8: "=d"}


def arrays_in(label: str, value: Argument) -> Iterator[tuple[str, Array]]:
    """Yields the arrays that a value points to."""
    if isinstance(value, np.ndarray):
        if value.dtype.hasobject:
            raise TypeError(f"{label} is an array of Python objects, which a kernel cannot read")
        yield label, np.asarray(value)
    elif isinstance(value, tuple):
        for number, member in enumerate(value, 1):
            yield from arrays_in(f"member {number} of {label}", member)


def _is_pointer(slot: Slot, pointer_size: int) -> bool:
    """Tells whether a slot can hold an address, which PTX declares as an integer."""
    return slot.size == pointer_size and "f" not in slot.type


class Converter:
    """Makes the values of one launch, whose arrays are already in `buffers`."""

    def __init__(self, buffers: Buffers, pointer_size: int) -> None:
        self._buffers = buffers
        self._pointer_size = pointer_size

    def convert(self, label: str, value: Argument, slot: Slot) -> Value:
        if slot.type and isinstance(value, int | float | np.integer | np.floating | np.bool_):
            return Value.literal(_number(label, value, slot), slot.size)
        if (value is None or isinstance(value, np.ndarray)) and not _is_pointer(
            slot, self._pointer_size
        ):
            raise TypeError(
                f"{label} is a pointer of {self._pointer_size} bytes, and {_declaration(slot)}"
            )
        return self._member(label, value)

    def _member(self, label: str, value: Argument) -> Value:
        """Converts a value whose type says how large it is."""
        if value is None:
            return Value.literal(bytes(self._pointer_size), self._pointer_size)
        if isinstance(value, np.ndarray):
            return self._buffers.pointer_to(value)
        if isinstance(value, tuple):
            return Value.structure(
                [self._member(f"member {n} of {label}", each) for n, each in enumerate(value, 1)]
            )
        if isinstance(value, np.number | np.bool_ | np.void) and not value.dtype.hasobject:
            return Value.literal(memory_of(np.asarray(value)).tobytes(), value.dtype.alignment)
        if isinstance(value, bytes):
            return Value.literal(value, 1)
        if isinstance(value, int | float):
            raise TypeError(
                f"{label} is in a structure, whose types PTX does not keep; give it as a NumPy "
                f"scalar, such as np.{'int32' if isinstance(value, int) else 'float32'}({value})"
            )
        raise TypeError(
            f"{label} is a {type(value).__name__}, and must be a NumPy array, a number, a tuple "
            "for a structure, bytes or None"
        )


def _declaration(slot: Slot) -> str:
    return f"'{slot.name}' " + (f"is .{slot.type}" if slot.type else f"has {slot.size} bytes")


def _number(label: str, value: float | np.integer | np.floating | np.bool_, slot: Slot) -> bytes:
    kind = slot.type.rstrip("0123456789")
    is_float = isinstance(value, float | np.floating)
    try:
        # Newer compilers declare floats as bits.
        if (kind == "f" or (kind == "b" and is_float)) and slot.size in _FLOAT_FORMATS:
            return struct.pack(_FLOAT_FORMATS[slot.size], float(value))
        if kind in ("b", "s", "u") and not is_float:
            # Compilers declare signed integers as unsigned ones, so those take either range.
            return int(value).to_bytes(slot.size, "little", signed=kind == "s" or int(value) < 0)
    except OverflowError:
        raise OverflowError(f"{label} is {value}, and {_declaration(slot)}") from None
    raise TypeError(f"{label} is the {type(value).__name__} {value}, and {_declaration(slot)}")
