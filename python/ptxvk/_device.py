"""Choosing and opening devices."""

import functools
from typing import Literal, TypeAlias

from . import _native

Math: TypeAlias = Literal["exact", "standard", "fast"]

_MIB = 1 << 20


class Device:
    """An open device, which keeps the kernels that it has compiled. Threads may share it.

    `name` is an index, a part of a name, or "reference" for the interpreter. The best Vulkan
    device is the default. The arrays of a launch must fit into `pool_size` bytes.
    """

    def __init__(
        self, name: str | int = "", *, math: Math = "standard", pool_size: int = 512 * _MIB
    ) -> None:
        self._native = _native.Device(str(name), math, pool_size)

    @property
    def name(self) -> str:
        """The device's full name."""
        return self._native.name

    def __repr__(self) -> str:
        return f"<ptxvk.Device {self.name!r}>"


def devices() -> list[str]:
    """Returns the names of the Vulkan devices that can run kernels."""
    return _native.devices()


@functools.cache
def shared_device(name: str) -> Device:
    """Opens each device once for the launches that only name it."""
    return Device(name)
