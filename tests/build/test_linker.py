"""Kernels that are linked and loaded without LLVM, as a frozen program's are."""

import ctypes
import platform
import struct
import sys
import zipfile

import llvmlite.binding as llvm
import numpy as np
import pytest

import p3d
from p3d_cpu import _build, _bundled, _cache
from p3d_cpu._linker import ObjectFile
from p3d_cpu._machine import processor

# It fills n bytes with 7, by a call to the C library, and then writes the n-th of five constants.
FILL = """
@table = internal constant [5 x i32] [i32 2, i32 3, i32 5, i32 7, i32 11]
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
define void @p3d_kernel(ptr %bytes, i64 %n, ptr %out) {
  call void @llvm.memset.p0.i64(ptr %bytes, i8 7, i64 %n, i1 false)
  %place = getelementptr i32, ptr @table, i64 %n
  %value = load i32, ptr %place
  store i32 %value, ptr %out
  ret void
}
"""
SYSTEMS = [
    "x86_64-unknown-linux-gnu",
    "x86_64-apple-darwin22.0.0",
    "x86_64-pc-windows-msvc-elf",
    "aarch64-unknown-linux-gnu",
    "arm64-apple-darwin23.0.0",
]


def compiled(source, system, codemodel="jitdefault"):
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    triple, cpu, features = _bundled.elf_target(system, _bundled.players_processors(system)[0])
    machine = llvm.Target.from_triple(triple).create_target_machine(
        cpu, features, reloc="static", codemodel=codemodel, jit=True
    )
    return machine.emit_object(llvm.parse_assembly(source))


def test_a_kernel_reads_its_constants_and_calls_the_c_library():
    kernel = ctypes.CFUNCTYPE(None, *[ctypes.c_ssize_t] * 3)(_bundled.load(compiled(FILL, processor()[0])))
    filled, out = np.zeros(6, np.uint8), np.zeros(1, np.int32)
    kernel(filled.ctypes.data, 4, out.ctypes.data)
    assert (filled.tolist(), out[0]) == ([7, 7, 7, 7, 0, 0], 11)


@pytest.mark.parametrize("system", SYSTEMS)
def test_the_code_of_each_system_is_given_the_address_of_what_it_calls(system):
    image = ObjectFile(compiled(FILL, system)).linked(0x7F12_3456_7000, {"memset": 0x1122_3344_5566}.get)
    assert struct.pack("<Q", 0x1122_3344_5566) in image


@pytest.mark.parametrize("codemodel", ["small", "large"])
def test_arm_code_finds_its_constants(codemodel):
    """The instructions are decoded as Arm's manual lays them out."""
    base, file = 0x7F12_3456_7000, ObjectFile(compiled(FILL, "aarch64-unknown-linux-gnu", codemodel))
    image, address = file.linked(base, lambda name: 0), 0
    for (word,) in struct.iter_unpack("<I", image[file.entry : file.entry + 100]):
        if word >> 23 in (0b110100101, 0b111100101):  # MOVZ and MOVK
            address |= (word >> 5 & 0xFFFF) << 16 * (word >> 21 & 3)
        elif word & 0x9F000000 == 0x90000000:  # ADRP
            address = base + ((word >> 5 & 0x7FFFF) << 2 | word >> 29 & 3) * 4096
        elif word >> 22 == 0b1001000100 and address and word & 31 != 31:  # ADD, but not to the stack pointer
            address += word >> 10 & 0xFFF
        elif word == 0xD65F03C0:  # RET
            break
    assert struct.unpack_from("<5i", image, address - base) == (2, 3, 5, 7, 11)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (FILL.replace("internal constant", "internal global"), "has variables"),
        ("declare void @p3d_lost()\ndefine void @k() { call void @p3d_lost()\n ret void }", "calls p3d_lost"),
    ],
)
def test_a_kernel_that_would_crash_is_refused(source, cause, tmp_path, monkeypatch):
    with pytest.raises(p3d.BackendUnavailable, match=cause):
        _bundled.load(compiled(source, processor()[0]))
    monkeypatch.setattr(_build, "all_kernels", lambda *_: {"draw": compiled(source, processor()[0])})
    with pytest.raises(p3d.BackendUnavailable, match=cause):
        _build.bundle_kernels("p3d_software", tmp_path)


def test_a_mac_caches_a_programs_kernels_apart_from_its_own(monkeypatch):
    """LLVM knows no features of an M1, so only the format of their objects tells the two apart."""
    monkeypatch.setattr(_cache, "processor", lambda: ("arm64-apple-darwin23.0.0", "apple-m1", ""))
    package = "p3d_software._kernels"
    assert _cache.cache_folder(package, "apple-m1") != _cache.cache_folder(package)


@pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="needs x86-64")
@pytest.mark.parametrize(("avx2", "cpu"), [(False, "x86-64-v2"), (True, "x86-64-v3")])
def test_only_a_processor_with_avx2_gets_the_code_for_it(avx2, cpu, tmp_path, monkeypatch):
    for each in _bundled.players_processors("x86_64-unknown-linux-gnu"):
        with zipfile.ZipFile(tmp_path / _bundled.archive_name("kernels", each), "w") as archive:
            archive.writestr("draw", each)
    features = {"SSE2": True, "AVX2": avx2, "FMA3": True}
    monkeypatch.setattr(sys.modules["numpy._core._multiarray_umath"], "__cpu_features__", features)
    monkeypatch.setattr(_bundled, "FOLDER", tmp_path)
    assert _bundled.find("kernels", ["draw"]) == {"draw": cpu.encode()}
    archive = tmp_path / _bundled.archive_name("kernels", cpu)
    archive.write_bytes(archive.read_bytes().replace(b"x86-64", b"x86-32"))
    with pytest.raises(p3d.BackendUnavailable, match="missing or damaged"):
        _bundled.find("kernels", ["draw"])
