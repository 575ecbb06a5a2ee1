"""Runs NVIDIA PTX on NumPy arrays, on any Vulkan device or on a reference interpreter."""

from ._assertions import assert_close
from ._device import Device, devices
from ._kernel import Kernel, Shader
from ._module import Module, load
from ._native import Error
from ._native import version as __version__
from ._warnings import KernelWarning, RaceWarning

__all__ = [
    "Device",
    "Error",
    "Kernel",
    "KernelWarning",
    "Module",
    "RaceWarning",
    "Shader",
    "__version__",
    "assert_close",
    "devices",
    "load",
]
