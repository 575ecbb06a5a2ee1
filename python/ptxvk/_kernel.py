"""Launching and translating one kernel."""

import json
import operator
import os
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, SupportsIndex, TypeAlias

import numpy as np

from . import _native
from ._arrays import Buffers, memory_of
from ._device import Device, Math, shared_device
from ._values import Argument, Converter, arrays_in
from ._warnings import KernelWarning, RaceWarning

Extent: TypeAlias = SupportsIndex | Sequence[SupportsIndex]


@dataclass(frozen=True)
class Shader:
    """A translated kernel. The manifest says how a host launches it."""

    glsl: str = field(repr=False)
    spirv: bytes = field(repr=False)
    manifest: dict[str, Any]


class Kernel:
    """One kernel of a `Module`."""

    def __init__(self, program: _native.Program, symbol: str) -> None:
        self._program = program
        self._symbol = symbol

    @property
    def symbol(self) -> str:
        """The name that follows `.entry`."""
        return self._symbol

    @property
    def name(self) -> str:
        """The name as C++ spells it, such as `skin<4>`."""
        return _native.readable_name(self._symbol)

    def __repr__(self) -> str:
        return f"<ptxvk.Kernel {self.name!r}>"

    def translate(
        self, *, target: str | os.PathLike[str] = "portable", math: Math = "standard"
    ) -> Shader:
        """Translates for a profile, or for a file from `ptxvk devices --json`, with no device."""
        glsl, spirv, manifest = self._program.translate(self._symbol, os.fspath(target), math)
        return Shader(glsl, spirv, json.loads(manifest))

    def launch(
        self,
        *arguments: Argument,
        grid: Extent,
        block: Extent,
        shared: SupportsIndex = 0,
        cooperative: bool = False,
        variables: Mapping[str, Argument] | None = None,
        device: Device | str | int = "",
    ) -> None:
        """Runs the kernel, waits for it, and updates the arrays that it has changed.

        An array is passed as a pointer, and a tuple as a structure. `shared` is the dynamic shared
        memory in bytes. `variables` gives values to the module's global and constant variables,
        and an array among them also receives what the variable holds afterwards. A launch that
        fails leaves every array as it was.
        """
        shape = _native.Shape(
            _extent("grid", grid), _extent("block", block), _size("shared", shared), cooperative
        )
        program = self._program
        parameters = self._match_parameters(arguments)
        contents, settings = [], []
        for name, value in (variables or {}).items():
            label, slot = f"the variable '{name}'", program.variable(name)
            if isinstance(value, np.ndarray):
                contents += [(label, array, slot) for _, array in arrays_in(label, value)]
            else:
                settings.append((label, value, slot))

        buffers = Buffers(
            pair for label, value, _ in parameters + settings for pair in arrays_in(label, value)
        )
        convert = Converter(buffers, program.pointer_size).convert
        values = [convert(*each) for each in parameters]
        initial = {slot.name: convert(label, value, slot) for label, value, slot in settings}
        memory = list(buffers.contents)
        for label, array, slot in contents:
            initial[slot.name] = _native.Value.literal(memory_of(array).tobytes(), 1)
            buffers.add_variable(label, array)
        for each in parameters:
            _check_element_type(*each)

        opened = device if isinstance(device, Device) else shared_device(str(device))
        wanted = [slot.name for _, _, slot in contents]
        results, races, others = opened._native.launch(
            program, self._symbol, shape, values, memory, initial, wanted
        )
        for category, texts in (RaceWarning, races), (KernelWarning, others):
            for text in texts:
                warnings.warn(text, category, stacklevel=2)
        buffers.store(results)

    def _match_parameters(
        self, arguments: Sequence[Argument]
    ) -> list[tuple[str, Argument, _native.Slot]]:
        slots = self._program.parameters(self._symbol)
        if len(arguments) != len(slots):
            types = ", ".join(f".{s.type}" if s.type else f"{s.size} bytes" for s in slots)
            raise TypeError(
                f"'{self.name}' has {len(slots)} parameters ({types}), and the launch gives "
                f"{len(arguments)} arguments"
            )
        return [
            (f"argument {number} of '{self.name}'", value, slot)
            for number, (value, slot) in enumerate(zip(arguments, slots, strict=True), 1)
        ]


def _size(name: str, value: SupportsIndex) -> int:
    size = operator.index(value)
    if not 0 <= size < 1 << 32:
        raise ValueError(f"{name} has the size {size}, which no launch can have")
    return size


def _extent(name: str, extent: Extent) -> list[int]:
    sizes = [_size(name, size) for size in np.atleast_1d(np.asarray(extent, object))]
    if not 1 <= len(sizes) <= 3:
        raise ValueError(f"{name} has {len(sizes)} dimensions, and must have from 1 to 3")
    return sizes + [1] * (3 - len(sizes))


def _check_element_type(label: str, value: Argument, slot: _native.Slot) -> None:
    """NumPy's numbers have 64 bits unless it is told otherwise, and those of most kernels 32."""
    other_size = {"f32": 8, "f64": 4}.get(slot.pointee)
    if isinstance(value, np.ndarray) and value.dtype.kind in "fi" and value.itemsize == other_size:
        warnings.warn(
            f"{label} is an array of {value.dtype.name}, and the kernel accesses it as "
            f".{slot.pointee}",
            KernelWarning,
            stacklevel=3,
        )
