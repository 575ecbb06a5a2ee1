from pathlib import Path

import pytest

import ptxvk


@pytest.fixture(scope="session")
def kernels():
    return ptxvk.load(Path(__file__).with_name("kernels.ptx"))


@pytest.fixture(params=["reference", ""], ids=["reference", "vulkan"])
def launch(request, kernels):
    """Launches one block of a kernel, on each kind of device."""

    def run(name, *arguments, **options):
        kernels[name].launch(*arguments, **{"grid": 1, "block": 1, **options}, device=request.param)

    return run
