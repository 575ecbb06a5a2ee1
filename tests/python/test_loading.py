import struct
from pathlib import Path

import numpy as np
import pytest

import ptxvk

PTX = Path(__file__).with_name("kernels.ptx")
HEADER = ".version 7.0\n.target sm_70\n.address_size 64\n"


def storing(kernel, value):
    return f"""{HEADER}.visible .entry {kernel}(.param .u64 out) {{
      .reg .u64 %p;
      ld.param.u64 %p, [out];
      st.global.u32 [%p], {value};
      ret;
    }}
    """


def stored_by(kernel):
    out = np.zeros(1, np.int32)
    kernel.launch(out, grid=1, block=1, device="reference")
    return out[0]


@pytest.mark.parametrize(
    "source", [PTX, str(PTX), PTX.read_text(), PTX.read_bytes()], ids=lambda s: type(s).__name__
)
def test_a_source_is_a_path_or_text_or_bytes(source):
    assert stored_by(ptxvk.load(source)["fill<2>"]) == 2


def test_kernels_go_by_readable_names(kernels):
    assert {"add", "world::fall", "fill<1>"} < {kernel.name for kernel in kernels}
    assert kernels["fall"].symbol == kernels["_ZN5world4fallEv"].symbol
    assert "fall" in kernels
    assert "rise" not in kernels
    with pytest.raises(ptxvk.Error, match="'fill' may be any of 'fill<1>', 'fill<2>'"):
        kernels["fill"]
    with pytest.raises(ptxvk.Error, match="kernels has no kernel 'rise'; it has 'add', "):
        kernels["rise"]


def test_a_module_of_a_binary_can_be_chosen(tmp_path):
    texts = storing("first", 1), storing("twin", 2), storing("twin", 3)
    binary = tmp_path / "game.so"
    binary.write_bytes(b"\x7fELF\0" + b"".join(text.encode() + b"\0" for text in texts))
    whole = ptxvk.load(binary)
    assert len(whole) == 3
    assert stored_by(whole["first"]) == 1
    with pytest.raises(ptxvk.Error, match=r"module= one of 'game.2', 'game.3'"):
        whole["twin"]
    assert stored_by(ptxvk.load(binary, module="game.3")["twin"]) == 3
    with pytest.raises(ptxvk.Error, match=r"no module 'game.4'; there are 'game.1', "):
        ptxvk.load(binary, module="game.4")


def test_several_sources_are_linked():
    definition = HEADER + ".visible .global .u32 answer = 42;"
    use = f"""{HEADER}.extern .global .u32 answer;
    .visible .entry ask(.param .u64 out) {{
      .reg .u64 %p;
      .reg .u32 %r;
      ld.param.u64 %p, [out];
      ld.global.u32 %r, [answer];
      st.global.u32 [%p], %r;
      ret;
    }}"""
    assert stored_by(ptxvk.load(use, definition)["ask"]) == 42


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("missing.ptx", "missing.ptx: No such file"),
        (b"\x7fELF" + bytes(64), "holds no PTX"),
        ("int main() {}\n", "cannot use text"),
    ],
)
def test_what_is_not_ptx_is_refused(source, cause):
    with pytest.raises(ptxvk.Error, match=cause):
        ptxvk.load(source)


def test_an_error_names_its_line_even_if_that_is_not_utf8():
    kernel = ptxvk.load(HEADER.encode() + b".entry k() {\n frobnicate; // caf\xe9\n}")["k"]
    with pytest.raises(ptxvk.Error, match=r"bytes:5:2: error: .*frobnicate"):
        kernel.translate()
    with pytest.raises(ptxvk.Error, match=r"bytes:5:2: error: .*frobnicate"):
        kernel.launch(grid=1, block=1, device="reference")


def test_translation_gives_glsl_spirv_and_a_manifest(kernels):
    shader = kernels["divide"].translate()
    assert "void main()" in shader.glsl
    assert struct.unpack_from("I", shader.spirv) == (0x07230203,)
    assert shader.manifest["kernel"] == "divide"
    assert kernels["divide"].translate(math="fast").spirv != shader.spirv
    with pytest.raises(ptxvk.Error, match="the target 'toaster' is neither a file nor one of"):
        kernels["divide"].translate(target="toaster")
    with pytest.raises(ValueError, match="must be 'exact', 'standard' or 'fast'"):
        kernels["divide"].translate(math="sloppy")
