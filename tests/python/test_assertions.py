import json
import os
import subprocess

import numpy as np
import pytest

import ptxvk

ONE = np.ones(1, np.float32)
STEP = 2.0**-23


def failure(*arguments, **options):
    with pytest.raises(AssertionError) as caught:
        ptxvk.assert_close(*arguments, **options)
    return str(caught.value)


def test_a_failure_has_the_words_of_compare(request, tmp_path):
    found = np.arange(6, dtype=np.float32).reshape(2, 3)
    expected = found + np.array([0, 0, 1e-5])
    np.save(tmp_path / "found.npy", found)
    np.save(tmp_path / "expected.npy", expected)
    arguments = [{"buffer": "values"}, {"f32": 1}]
    case = {
        "name": "unchanged",
        "module": str(request.path.with_name("kernels.ptx")),
        "buffers": {"values": {"type": "f32", "file": "found.npy"}},
        "launches": [{"kernel": "divide", "grid": [1], "block": [6], "args": arguments}],
        "expect": [{"buffer": "values", "file": "expected.npy", "ulp": 2}],
    }
    suite = tmp_path / "suite.json"
    suite.write_text(json.dumps({"format": 1, "cases": [case]}))
    command = [os.environ.get("PTXVK_COMMAND", "ptxvk"), "compare", suite, "--device", "reference"]
    report = subprocess.run(command, capture_output=True, text=True)

    text = failure(found, expected, ulp=2, name="values")
    assert text.startswith("values: 2 of 6 elements differ; [0, 2] is 2 (0x40000000), expected 2.0")
    assert text in report.stdout, report.stdout + report.stderr


def test_any_one_tolerance_suffices():
    found = ONE + np.float32(3 * STEP)
    for tolerance in {"ulp": 3}, {"abs": 3 * STEP}, {"rel": 3 * STEP, "ulp": 0}:
        ptxvk.assert_close(found, ONE, **tolerance)
    assert "3 ULP at [0]" in failure(found, ONE, ulp=2, abs=2 * STEP, rel=2 * STEP)


def test_errors_from_doubles_are_fractions_of_a_step():
    ptxvk.assert_close(ONE, [1 + 0.4 * STEP])
    ptxvk.assert_close(ONE, [1 + 1.25 * STEP], ulp=1.25)
    assert "1.250 ULP" in failure(ONE, [1 + 1.25 * STEP], ulp=1.2)
    assert "1.500 ULP" in failure(ONE.astype(np.float16), ONE + np.float32(1.5 * 2**-10))


def test_special_values_match_only_themselves():
    specials = np.array([np.nan, np.inf, -0.0], np.float32)
    ptxvk.assert_close(specials, specials.astype(np.float64))
    text = failure(specials, np.array([0, 1e38, 0], np.float32), abs=np.inf)
    assert "1 NaN mismatches, 1 infinity mismatches, 1 zeros of the other sign" in text


def test_integers_are_compared_by_value():
    found = np.array([1, 255], np.uint8)
    ptxvk.assert_close(found, [1, 255])
    assert "[1] is 255 (0xff), expected 254" in failure(found, [1, 254], abs=5)
    assert "expected -1" in failure(found, [1, -1])
    assert "cannot hold" in failure(found, [1, 254.5])


def test_layouts_do_not_matter_but_shapes_do():
    grid = np.arange(6, dtype=np.float32).reshape(2, 3)
    ptxvk.assert_close(grid.T, grid.T.astype(">f4", order="C"))
    ptxvk.assert_close(np.zeros((2, 2), np.float32), 0)
    assert failure(grid, grid.T) == "result: its shape is (2, 3), expected (3, 2)"


def test_what_cannot_be_judged_is_an_error():
    with pytest.raises(TypeError, match="cannot compare complex128"):
        ptxvk.assert_close([1j], [1j])
    with pytest.raises(ValueError, match="must be 0 or more"):
        ptxvk.assert_close(ONE, ONE, ulp=float("nan"))
