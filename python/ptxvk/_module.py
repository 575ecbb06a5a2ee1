"""Loading PTX, and finding its kernels."""

import os
import warnings
from collections.abc import Iterator
from typing import TypeAlias

from . import _native
from ._kernel import Kernel
from ._warnings import KernelWarning

Source: TypeAlias = str | bytes | bytearray | memoryview | os.PathLike[str]


class Module:
    """The kernels that `load` has found. Index it by a name, or iterate over it."""

    def __init__(self, name: str, programs: dict[str, _native.Program]) -> None:
        self._name = name
        self._programs = programs
        self._owners: dict[str, list[str]] = {}
        for owner, program in programs.items():
            for symbol in dict.fromkeys(program.kernels):
                self._owners.setdefault(symbol, []).append(owner)

    def __getitem__(self, name: str) -> Kernel:
        """Finds a kernel by its symbol, or by as much of its C++ name as tells it apart."""
        symbol = _native.symbol_called(name, list(self._owners), self._name, "kernel")
        owners = self._owners[symbol]
        if len(owners) > 1:
            raise _native.Error(
                f"'{name}' is in several modules; load it with module= one of {_quoted(owners)}"
            )
        return Kernel(self._programs[owners[0]], symbol)

    def __iter__(self) -> Iterator[Kernel]:
        for symbol, owners in self._owners.items():
            for owner in owners:
                yield Kernel(self._programs[owner], symbol)

    def __contains__(self, name: str) -> bool:
        """Tells whether the name stands for exactly one kernel."""
        try:
            self[name]
        except _native.Error:
            return False
        return True

    def __len__(self) -> int:
        return sum(map(len, self._owners.values()))

    def __repr__(self) -> str:
        return f"<ptxvk.Module {self._name!r} with {len(self)} kernels>"


def load(source: Source, *others: Source, module: str | None = None) -> Module:
    """Loads PTX, or a binary that holds some, such as a library, an executable or a fat binary.

    A source is a path, the text of PTX, or the bytes of a file. Several sources are linked.
    `module` keeps only one of a binary's modules, by the name that `ptxvk inspect` shows.
    """
    inputs = [_read(each) for each in (source, *others)]
    found = _native.link(inputs) if others else inputs[0]
    if found.is_incomplete:
        warnings.warn("\n".join(found.notes), KernelWarning, stacklevel=2)
    names = found.names
    if module is not None and module not in names:
        raise _native.Error(f"there is no module '{module}'; there are {_quoted(names)}")
    programs = {name: found.program(i) for i, name in enumerate(names) if module in (None, name)}
    return Module(module or os.path.commonprefix(names).rstrip("."), programs)


def _read(source: Source) -> _native.Input:
    if isinstance(source, bytes | bytearray | memoryview):
        return _native.input_from(bytes(source), "bytes")
    if isinstance(source, str) and ("\n" in source or source.lstrip().startswith(".version ")):
        return _native.input_from(source.encode(), "text")
    return _native.read_input(os.fspath(source))


def _quoted(names: list[str]) -> str:
    return ", ".join(map(repr, names))
