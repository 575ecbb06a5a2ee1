import numpy as np
import pytest

import ptxvk


def floats(count):
    return np.arange(count, dtype=np.float32)


def read_only(array):
    view = array.view()
    view.flags.writeable = False
    return view


def test_results_arrive_in_the_array(launch):
    sums = np.zeros((2, 4), np.float32)
    launch("add", sums, floats(8), read_only(floats(8)), block=8)
    assert sums.tolist() == [[0, 2, 4, 6], [8, 10, 12, 14]]


@pytest.mark.parametrize("step", [1, 2])
def test_an_array_that_is_passed_twice_is_one_buffer(launch, step):
    values, seen = np.zeros(8, np.int32), np.zeros(1, np.int32)
    launch("storeThenLoad", values[::step], read_only(values[::step]), seen)
    assert (values[0], seen[0]) == (7, 7)


def test_overlapping_views_keep_their_distance(launch):
    values = np.zeros(8, np.int32)
    launch("storeThenLoad", values[2:], values[2:4], values[3:])
    assert values.tolist() == [0, 0, 7, 7, 0, 0, 0, 0]
    sums = floats(8)
    launch("add", sums[4:], sums[:6], sums[1:], block=2)
    assert sums.tolist() == [0, 1, 2, 3, 1, 3, 6, 7]


def test_a_view_of_bytes_does_not_misalign_a_view_of_words(launch):
    values = np.zeros(4, np.int32)
    launch("churn", values[1:], 1, variables={"speeds": (values.view(np.uint8)[1:],)})
    assert values.tolist() == [0, 1, 0, 0]


def test_other_layouts_are_seen_in_c_order(launch):
    grid = floats(6).reshape(2, 3)
    out = np.full((2, 6), -1, ">f4")
    launch("add", out[:, ::2], grid.T, np.broadcast_to(np.float32(10), 6), block=6)
    assert out.tolist() == [[10, -1, 13, -1, 11, -1], [14, -1, 12, -1, 15, -1]]


def test_views_with_copies_of_their_own_may_overlap_only_if_they_are_read(launch):
    square, sums = floats(4).reshape(2, 2), np.zeros(4, np.float32)
    launch("add", sums, square, square.T, block=4)
    assert sums.tolist() == [0, 3, 3, 6]
    with pytest.raises(ptxvk.Error, match="argument 1 of 'add', which overlaps argument 3"):
        launch("add", square, sums, square.T, block=4)
    assert square.tolist() == [[0, 1], [2, 3]]


def test_interleaved_views_do_not_overlap(launch):
    values = floats(6)
    launch("add", values[::2], values[1::2], values[1::2], block=3)
    assert values.tolist() == [2, 1, 6, 3, 10, 5]


def test_a_store_to_a_read_only_array_changes_no_array(launch):
    first, seen = np.zeros(1, np.int32), np.zeros(1, np.int32)
    with pytest.raises(ptxvk.Error, match=r"changed argument 3 .* read-only"):
        launch("storeThenLoad", first, first, read_only(seen))
    assert (first[0], seen[0]) == (0, 0)


def test_a_fault_changes_no_array_and_the_device_goes_on(launch):
    values = np.ones(1, np.int32)
    with pytest.raises(ptxvk.Error, match=r"null|address"):
        launch("storeThenLoad", values, values, None)
    assert values[0] == 1
    launch("fill<2>", values)
    assert values[0] == 2


def test_arrays_may_be_empty_or_have_no_dimensions_or_fields(launch):
    launch("churn", np.zeros(0, np.uint32), 0)
    single = np.array(3, np.uint32)
    launch("churn", single, 1)
    assert single == 10
    records = np.zeros(2, [("x", ">i4"), ("y", "<i4")])
    launch("fill<2>", records, block=3)
    assert records.tolist() == [(2, 2), (2, 0)]


def test_doubles_for_a_kernel_of_floats_bring_a_warning(launch):
    with pytest.warns(ptxvk.KernelWarning, match=r"array of float64, .* accesses it as \.f32"):
        launch("divide", np.ones(4), 2)
