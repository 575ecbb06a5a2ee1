"""Lays a launch's arrays out as device buffers, and brings the results back."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._native import Error, Value

Array: TypeAlias = NDArray[Any]
Memory: TypeAlias = NDArray[np.uint8]

# The most that a vector load needs.
_ALIGNMENT = 16


def memory_of(array: Array) -> Memory:
    """Returns the bytes that a kernel expects: in C order, and in the machine's byte order."""
    packed = np.ascontiguousarray(array, array.dtype.newbyteorder("="))
    return packed.reshape(-1).view(np.uint8)


def _address(array: Array) -> int:
    return array.ctypes.data


def _is_packed(array: Array) -> bool:
    return array.flags.c_contiguous and array.dtype.isnative


def _identity(array: Array) -> tuple[object, ...]:
    return _address(array), array.shape, array.strides, array.dtype


@dataclass(eq=False)
class _Use:
    """One array, and where it lies in its buffer."""

    label: str
    array: Array
    buffer: int
    offset: int

    @property
    def extent(self) -> slice:
        return slice(self.offset, self.offset + self.array.nbytes)


class Buffers:
    """The copies of some arrays on a device. Packed arrays that overlap share one."""

    def __init__(self, pointed_to: Iterable[tuple[str, Array]]) -> None:
        self.contents: list[Memory] = []
        self._uses: list[_Use] = []
        for group in _overlapping_groups(pointed_to):
            self._add(group)

    def pointer_to(self, array: Array) -> Value:
        use = next(use for use in self._uses if _identity(use.array) == _identity(array))
        return Value.pointer(use.buffer, use.offset)

    def add_variable(self, label: str, array: Array) -> None:
        """Adds an array that stands for a module's variable, whose result follows the others."""
        self._add([(label, array)])

    def store(self, results: Sequence[bytes]) -> None:
        """Updates the arrays. If one cannot take its result, all are left as they were."""
        after = [
            np.frombuffer(result, np.uint8)[: before.size]
            for result, before in zip(results, self.contents, strict=True)
        ]
        changes = [new != old for new, old in zip(after, self.contents, strict=True)]
        changed = [use for use in self._uses if changes[use.buffer][use.extent].any()]
        writable = [use for use in changed if use.array.flags.writeable]

        # A read-only view may change where the kernel had a writable one too.
        for use in writable:
            changes[use.buffer][use.extent] = False
        for use in changed:
            if changes[use.buffer][use.extent].any():
                raise Error(f"the kernel changed {use.label}, which is a read-only array")
        for use, other in itertools.product(writable, self._uses):
            if use.buffer != other.buffer and np.shares_memory(use.array, other.array):
                raise Error(
                    f"the kernel changed {use.label}, which overlaps {other.label} but had a copy "
                    "of its own; give both as C-contiguous arguments, or copy one of them"
                )
        for use in writable:
            values = after[use.buffer][use.extent].view(use.array.dtype.newbyteorder("="))
            use.array[...] = values.reshape(use.array.shape)

    def _add(self, group: Sequence[tuple[str, Array]]) -> None:
        starts = {_address(array) for _, array in group}
        # Each of several views keeps the alignment that it has in the host's memory.
        origin = min(starts) - (min(starts) % _ALIGNMENT if len(starts) > 1 else 0)
        uses = [
            _Use(label, array, len(self.contents), _address(array) - origin)
            for label, array in group
        ]
        if len(uses) == 1:
            memory = memory_of(uses[0].array)
        else:
            memory = np.zeros(max(use.extent.stop for use in uses), np.uint8)
            for use in uses:
                memory[use.extent] = memory_of(use.array)
        self._uses += uses
        self.contents.append(memory)


def _overlapping_groups(arrays: Iterable[tuple[str, Array]]) -> list[list[tuple[str, Array]]]:
    packed: list[list[tuple[str, Array]]] = []
    others: dict[object, list[tuple[str, Array]]] = {}
    end = 0
    for label, array in sorted(arrays, key=lambda pair: _address(pair[1])):
        if not _is_packed(array):
            others.setdefault(_identity(array), []).append((label, array))
            continue
        if _address(array) >= end:
            packed.append([])
        packed[-1].append((label, array))
        end = max(end, _address(array) + array.nbytes)
    return packed + list(others.values())
