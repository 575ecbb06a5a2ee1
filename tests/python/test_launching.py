import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import ptxvk

ROOT = Path(__file__).parents[2]


def test_numbers_take_the_type_of_their_parameter(launch):
    out = np.zeros(5)
    launch("scalars", out, -128, np.int64(-5), 2**64 - 2048, np.float64(0.1), 3)
    assert out.tolist() == [-128, -5, 2**64 - 2048, float(np.float32(0.1)), 3]


@pytest.mark.parametrize(
    ("place", "value", "error", "cause"),
    [
        (1, 256, OverflowError, r"argument 2 of 'scalars' is 256, and .* is \.u8"),
        (2, -(2**31) - 1, OverflowError, r"is \.u32"),
        (4, 1e39, OverflowError, r"is \.f32"),
        (2, 1.5, TypeError, r"is the float 1\.5, and .* is \.u32"),
        (2, np.zeros(1), TypeError, "is a pointer of 8 bytes"),
        (5, np.zeros(1), TypeError, r"is \.f64"),
        (0, [0.0] * 5, TypeError, "is a list, and must be a NumPy array"),
        (0, np.array([None]), TypeError, "Python objects"),
        (2, b"abc", ptxvk.Error, "has 3 bytes"),
    ],
)
def test_a_value_that_does_not_fit_is_refused(kernels, place, value, error, cause):
    arguments = [np.zeros(5), 0, 0, 0, 0, 0]
    arguments[place] = value
    with pytest.raises(error, match=cause):
        kernels["scalars"].launch(*arguments, grid=1, block=1, device="reference")


def test_the_number_of_arguments_is_checked(launch):
    with pytest.raises(TypeError, match=r"2 parameters \(\.u64, \.f32\), and the launch gives 1"):
        launch("divide", np.zeros(1, np.float32))


def test_a_parameter_of_bits_takes_a_float_or_an_integer():
    kernel = ptxvk.load(""".version 6.0
      .target sm_60
      .address_size 32
      .entry copy(.param .b32 to, .param .b32 value) {
        .reg .b32 %r<2>;
        ld.param.b32 %r0, [to];
        ld.param.b32 %r1, [value];
        st.global.b32 [%r0], %r1;
      }""")["copy"]
    out = np.zeros(1, np.uint32)
    for value, bits in (1.0, 0x3F800000), (1, 1):
        kernel.launch(out, value, grid=1, block=1)
        assert out[0] == bits


def test_a_tuple_is_a_structure(launch):
    values = np.array([1, 2], np.float32)
    launch("scale", (np.int8(5), values, (np.float32(2), np.float32(3))), block=2)
    assert values.tolist() == [11, 17]
    with pytest.raises(TypeError, match=r"member 1 of argument 1 .* such as np\.int32\(5\)"):
        launch("scale", (5, values))


@pytest.mark.parametrize(
    "pair", [np.array([(1, 2)], ">f4, >f4")[0], np.array([1, 2], np.float32).tobytes()]
)
def test_a_record_or_bytes_are_a_structure(launch, pair):
    out = np.zeros(2, np.float32)
    launch("unpack", out, pair)
    assert out.tolist() == [1, 2]


def test_variables_are_set_and_read_and_start_afresh(launch):
    speeds, steps = np.zeros(3, np.float32), np.array([1, 2], np.int32)
    launch("fall", block=3, variables={"gravity": 2, "world::steps": steps, "speeds": (speeds,)})
    assert (speeds.tolist(), steps.tolist()) == ([2, 2, 2], [1, 5])
    launch("fall", block=2, variables={"speeds": (speeds,)})
    assert speeds.tolist() == [12, 12, 2]
    with pytest.raises(ptxvk.Error, match=r"no variable 'wind'; it has .*'world::gravity'"):
        launch("fall", variables={"wind": 1})
    with pytest.raises(ptxvk.Error, match="holds 8 bytes, and its value has 16"):
        launch("fall", variables={"steps": np.zeros(2, np.int64)})


def test_dynamic_shared_memory_has_the_size_given(launch):
    values = np.arange(64, dtype=np.int32)
    launch("reverse", values, block=64, shared=values.nbytes)
    assert values.tolist() == list(range(63, -1, -1))


def test_grids_and_blocks_have_up_to_three_dimensions(launch):
    largest = np.zeros(6, np.int32)
    launch("coordinates", largest, grid=(2, 3, 4), block=np.array([5, 6]))
    assert largest.tolist() == [1, 2, 3, 4, 5, 0]
    with pytest.raises(ValueError, match="4 dimensions"):
        launch("coordinates", largest, grid=(1, 1, 1, 1))
    with pytest.raises(ValueError, match="the size -1"):
        launch("coordinates", largest, block=-1)
    with pytest.raises(TypeError, match="'float' object"):
        launch("coordinates", largest, grid=100 / 32)
    with pytest.raises(ptxvk.Error, match="cannot launch"):
        launch("coordinates", largest, block=2048)


def test_printf_reaches_the_standard_output(launch, capfd):
    launch("greet", 42)
    assert capfd.readouterr().out == "hello 42\n"


def test_the_reference_warns_of_a_race_at_every_launch(kernels):
    for _ in range(2):
        with pytest.warns(ptxvk.KernelWarning) as caught:
            kernels["reverseWithoutBarrier"].launch(
                np.zeros(64, np.int32), grid=1, block=64, device="reference"
            )
        races = [each for each in caught if each.category is ptxvk.RaceWarning]
        assert "kernels.ptx:" in str(races[0].message)
        assert races[0].filename == __file__


def test_textures_are_refused_with_the_cause():
    settle = ptxvk.load(ROOT / "examples/settle.ptx")["settle"]
    with pytest.raises(ptxvk.Error, match="uses 'terrain' as a texture"):
        settle.launch(np.zeros(4, np.float32), 1, grid=1, block=1)


def test_a_device_has_a_math_mode_and_a_pool(kernels):
    name = ptxvk.devices()[0]
    device = ptxvk.Device(name, math="exact", pool_size=4 << 20)
    assert device.name == name
    values = np.array([1e-38, 1, 7], np.float32)
    expected = values / np.float32(3)
    kernels["divide"].launch(values, 3, grid=1, block=3, device=device)
    assert values.tolist() == expected.tolist()
    with pytest.raises(ptxvk.Error, match="pool of 4 MiB has no room"):
        kernels["divide"].launch(np.zeros(2 << 20, np.float32), 3, grid=1, block=1, device=device)
    with pytest.raises(ptxvk.Error, match="no usable device matches 'toaster'"):
        ptxvk.Device("toaster")


def test_threads_share_a_device(launch):
    def quotient(number):
        values = np.full(1, 2 * number, np.float32)
        launch("divide", values, 2)
        return values[0]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(quotient, range(40))) == list(range(40))


def test_other_threads_run_during_a_launch(kernels):
    options = {"grid": 1, "block": 1, "device": "reference"}
    worker = threading.Thread(
        target=lambda: kernels["churn"].launch(np.zeros(1, np.uint32), 1_000_000, **options)
    )
    turns = 0
    worker.start()
    while worker.is_alive():
        time.sleep(0.001)
        turns += 1
    assert turns > 10
