"""Tests a float32 kernel against a float64 model, on every device. Run it with pytest."""

from pathlib import Path

import numpy as np
import pytest

import ptxvk

normalize = ptxvk.load(Path(__file__).with_name("normalize.ptx"))["normalize<3>"]

# Each rounding is off by a factor of at most 1 + 2**-24, which is at most 1 ULP of the result. The
# sum has three, whose effect the square root halves. The root and the division add one each.
BOUND = 3 / 2 + 1 + 1


def model(vectors):
    exact = vectors.astype(np.float64)
    return exact / np.linalg.norm(exact, axis=1, keepdims=True)


@pytest.mark.filterwarnings("error::ptxvk.KernelWarning")
@pytest.mark.parametrize("name", ["reference", *ptxvk.devices()])
def test_vectors_are_as_close_to_the_model_as_rounding_allows(name):
    vectors = np.random.default_rng(1).normal(size=(1000, 3)).astype(np.float32)
    expected = model(vectors)

    device = ptxvk.Device(name, math="exact")
    normalize.launch(vectors, len(vectors), grid=8, block=128, device=device)

    ptxvk.assert_close(vectors, expected, ulp=BOUND, name="vectors")
