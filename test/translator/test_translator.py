"""Runs yoke-translate on modules from OpenCL C and from assembly, and ptxas on what it writes."""

import re
import subprocess
import unittest
from pathlib import Path

from optional_dependency import require_commands, require_folder
from support import BUILD, CommandTest, adapters, environment, run

LLVM = require_folder("YOKE_TEST_LLVM", "llvm-spirv and the vendors' device libraries")
PTXAS = require_folder("YOKE_TEST_CUDA", "the tools of CUDA 12") / "bin" / "ptxas"
require_commands("clang")
WRITER = "llvm-spirv-" + run("clang", "-dumpversion").stdout.split(".")[0]
require_commands(WRITER)
HERE = Path(__file__).resolve().parent
NVIDIA, AMD_64, AMD_32 = ("sm_90", "32"), ("gfx90a", "64"), ("gfx1100", "32")
EXTENSIONS = "+SPV_INTEL_subgroups"

# A kernel `probe` that takes a pointer to a float.
ASSEMBLY = """
OpCapability Addresses
OpCapability Kernel
OpCapability Linkage
{capabilities}
OpMemoryModel Physical{bits} OpenCL
OpEntryPoint Kernel %probe "{name}"
{modes}
%void = OpTypeVoid
%float = OpTypeFloat 32
%pointer = OpTypePointer CrossWorkgroup %float
%kind = OpTypeFunction %void %pointer
{globals}
%probe = OpFunction %void None %kind
%out = OpFunctionParameter %pointer
%entry = OpLabel
{body}
OpReturn
OpFunctionEnd
"""


def pipe(data: bytes, *command: str | Path) -> bytes:
    return subprocess.run(command, input=data, stdout=subprocess.PIPE, check=True).stdout


def compile_opencl(name: str, *defines: str) -> bytes:
    options = ["-x", "cl", "-cl-std=CL2.0", "-target", "spir64", "-O0", "-emit-llvm", "-c"]
    bitcode = pipe((HERE / name).read_bytes(), "clang", *options, *defines, "-o", "-", "-")
    return pipe(bitcode, WRITER, f"--spirv-ext={EXTENSIONS}", "-o", "-", "-")


def assemble(**parts: str) -> bytes:
    defaults = dict.fromkeys(("capabilities", "modes", "globals", "body"), "")
    text = ASSEMBLY.format(**defaults | {"bits": "64", "name": "probe"} | parts)
    return pipe(text.encode(), LLVM / "bin" / "spirv-as", "--target-env", "spv1.4", "-o", "-", "-")


def with_handle(shape: str, is_sampled: bool, pixel: str, operation: str) -> bytes:
    """Stores what `operation` makes of %image. `shape` is its dimensions, depth and layers."""
    # The assembler lacks SPV_INTEL_bindless_images, whose capability and instructions are numbers.
    conversion = "!0x41983 %sampled" if is_sampled else "!0x41981 %plain"
    return assemble(
        capabilities="OpCapability Int64 OpCapability Int8 OpCapability Float16 OpCapability !6528 "
        'OpExtension "SPV_INTEL_bindless_images"',
        globals="%byte = OpTypeInt 8 0 %int = OpTypeInt 32 0 %long = OpTypeInt 64 0 "
        "%half = OpTypeFloat 16 %int2 = OpTypeVector %int 2 %int3 = OpTypeVector %int 3 "
        f"%float2 = OpTypeVector %float 2 %pixel = OpTypeVector {pixel} "
        "%to_pixel = OpTypePointer CrossWorkgroup %pixel "
        f"%plain = OpTypeImage %void {shape} 0 0 Unknown ReadOnly "
        "%sampled = OpTypeSampledImage %plain %handle = OpConstant %long 77 "
        "%five = OpConstant %int 5 %six = OpConstant %int 6 %nine = OpConstant %int 9 "
        "%zero = OpConstant %float 0 %one = OpConstant %float 1 "
        "%xy = OpConstantComposite %int2 %five %six "
        "%xyz = OpConstantComposite %int3 %five %six %nine "
        "%uv = OpConstantComposite %float2 %zero %one",
        body=f"{conversion} %image %handle %value = {operation} "
        "%target = OpBitcast %to_pixel %out OpStore %target %value",
    )


def run_translator(
    data: bytes, *arguments: str, prefix: Path = LLVM
) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run(
        [BUILD / "yoke-translate", *arguments],
        input=data,
        capture_output=True,
        env=environment(YOKE_LLVM_PREFIX=prefix),
    )


def translate(spirv: bytes, target: tuple[str, str] = NVIDIA) -> tuple[int, bytes, str]:
    result = run_translator(spirv, *target, str(len(spirv)))
    return result.returncode, result.stdout, result.stderr.decode()


class Translator(CommandTest):
    def code_for(self, spirv: bytes, target: tuple[str, str] = NVIDIA) -> bytes:
        status, code, log = translate(spirv, target)
        self.assertEqual((status, log), (0, ""))
        return code

    def expect_refusal(self, spirv: bytes, reason: str) -> None:
        status, code, log = translate(spirv)
        self.assertEqual((status, code), (1, b""))
        self.assertIn(reason, log)

    def test_every_built_in_gives_ptx_that_assembles(self) -> None:
        ptx = self.code_for(compile_opencl("built_ins.cl", "-DWITH_IMAGES"))
        self.assertEqual(len(re.findall(rb"\.entry \w+\(", ptx)), 2 * 20)
        self.assertEqual(len(re.findall(rb"_with_offset\([^)]*\)\s*\.maxntid 1024,", ptx)), 20)
        (self.scratch / "all.ptx").write_bytes(ptx)
        pipe(b"", PTXAS, "-arch=sm_90", "-O0", self.scratch / "all.ptx", "-o", self.scratch / "out")

    def test_every_built_in_gives_a_code_object(self) -> None:
        code = self.code_for(compile_opencl("built_ins.cl"), AMD_32)
        self.assertTrue(code.startswith(b"\x7fELF"))
        self.assertIn(b"amdgcn-amd-amdhsa--gfx1100", code)
        self.assertIn(b"ids_with_offset.kd", code)

    def test_each_refusal_names_its_cause_and_costs_one_kernel(self) -> None:
        causes = {
            "with_image": 'parameter 0 is a target("spirv.Image"',
            "narrow": "sub-groups of 8",
            "recursive": "factorial is recursive",
            "importing": "it calls elsewhere",
            "reading_far": "the variable far_variable",
            "diverging": "GroupNonUniformIAdd",
            "across_devices": "ControlBarrier.for_this_scope",
            "printing_vectors": "printf",
            "asking_dimensions": "BuiltInWorkDim",
        }
        for target in NVIDIA, AMD_64:
            status, code, log = translate(compile_opencl("refusals.cl"), target)
            self.assertEqual(status, 0, log)
            found = dict(re.findall(r"^kernel (\w+) cannot be translated: (.*)", log, re.MULTILINE))
            self.assertEqual(found.keys(), causes.keys())
            self.assertIn(b"fine", code)
            for kernel, cause in causes.items():
                self.assertIn(cause, found[kernel])
                self.assertNotIn(kernel.encode(), code)

    def test_what_opencl_c_cannot_say_is_refused_too(self) -> None:
        rounding = assemble(
            capabilities="OpCapability RoundingModeRTZ",
            modes="OpExecutionMode %probe RoundingModeRTZ 32",
        )
        self.expect_refusal(rounding, "another rounding mode")
        esimd = assemble(
            capabilities='OpCapability VectorComputeINTEL OpExtension "SPV_INTEL_vector_compute"',
            modes="OpDecorate %probe VectorComputeFunctionINTEL",
        )
        self.expect_refusal(esimd, "ESIMD")
        zeroed = assemble(
            globals="%zero = OpConstantNull %float %local = OpTypePointer Workgroup %float "
            "%shared = OpVariable %local Workgroup %zero",
            modes='OpName %shared "shared"',
            body="%value = OpLoad %float %shared OpStore %out %value",
        )
        self.expect_refusal(zeroed, "the variable shared")
        future = assemble(capabilities='OpExtension "SPV_of_tomorrow"')
        self.expect_refusal(future, "SPV_of_tomorrow")
        self.expect_refusal(assemble(name="two words"), "its name is no identifier")
        self.expect_refusal(assemble(bits="32"), "addresses of 64 bits")

    def test_a_handle_is_a_surface_or_a_texture(self) -> None:
        read, sample = "OpImageRead %pixel %image", "OpImageSampleExplicitLod %pixel %image"
        for shape, pixel, operation, wanted in [
            ("2D 0 0", "%float 4", f"{read} %xy", "suld.b.2d.v4.b32.clamp 77 80 6 0 0"),
            ("3D 0 0", "%half 2", f"{read} %xyz", "suld.b.3d.b32.clamp 77 20 6 9 9"),
            ("1D 0 1", "%byte 2", f"{read} %xy", "suld.b.a1d.b16.clamp 77 6 10 6 6"),
            ("2D 0 1", "%int 2", f"{read} %xyz", "suld.b.a2d.b64.clamp 77 9 40 6 6"),
            ("2D 0 0", "%byte 4", f"{sample} %xy Lod %zero", "tex.2d.v4.s32.s32 77 5 6 0 0"),
            ("2D 0 1", "%half 4", f"{sample} %xyz Lod %zero", "tex.a2d.v4.f32.s32 77 9 5 6 6"),
            ("1D 0 1", "%float 4", f"{sample} %uv Lod %one", "tex.level.a1d.v4.f32.f32 77 1 0"),
            ("2D 0 0", "%int 4", f"{sample} %uv Grad %uv %uv", "tex.grad.2d.v4.s32.f32 77"),
        ]:
            with self.subTest(wanted):
                spirv = with_handle(shape, operation.startswith(sample), pixel, operation)
                ptx = self.code_for(spirv).decode().split("_with_offset")[0]
                values = dict(re.findall(r"mov\.\w+\s+(%\w+), (\w+);", ptx))
                [(name, operands)] = re.findall(r"((?:suld|tex)\.\S+) [^[]*\[(.*)\]", ptx)
                found = [name, *(values[register] for register in re.findall(r"%\w+", operands))]
                self.assertEqual(found[: len(wanted.split())], wanted.split())

    def test_what_a_handle_cannot_do_is_refused(self) -> None:
        read = "OpImageRead %pixel %image %xy"
        self.expect_refusal(with_handle("2D 0 0", False, "%half 3", read), "1_2_or_4_channels")
        self.expect_refusal(with_handle("2D 1 0", False, "%float 4", read), "ConvertHandleToImage")
        status, _, log = translate(with_handle("2D 0 0", False, "%float 4", read), AMD_64)
        self.assertEqual(status, 1)
        self.assertIn("it uses ConvertHandleToImageINTEL, in a form", log)

    def test_on_nvidia_only_sycl_may_shuffle(self) -> None:
        def shuffling(name: str) -> bytes:
            return assemble(
                name=name,
                capabilities="OpCapability GroupNonUniformShuffle",
                globals="%uint = OpTypeInt 32 0 %three = OpConstant %uint 3",
                body="%x = OpLoad %float %out %y = OpGroupNonUniformShuffle %float %three %x %three"
                " OpStore %out %y",
            )

        self.expect_refusal(shuffling("probe"), "GroupNonUniformShuffle")
        self.assertIn(b"shfl.sync", self.code_for(shuffling("_ZTS5probe")))
        self.code_for(shuffling("probe"), AMD_64)

    def test_an_atomic_has_its_address_space_or_the_systems_scope(self) -> None:
        def adding(scope: int) -> bytes:
            return assemble(
                capabilities="OpCapability AtomicFloat32AddEXT "
                'OpExtension "SPV_EXT_shader_atomic_float_add"',
                globals=f"%uint = OpTypeInt 32 0 %scope = OpConstant %uint {scope} "
                "%relaxed = OpConstant %uint 0 %one = OpConstant %float 1",
                body="%old = OpAtomicFAddEXT %float %out %scope %relaxed %one",
            )

        self.assertRegex(self.code_for(adding(1)), rb"atom\S*\.global\.add\.f32")
        self.assertIn(b"atom.relaxed.sys.add.f32", self.code_for(adding(0)))

    def test_a_remainder_is_the_librarys_exact_one(self) -> None:
        body = "%x = OpLoad %float %out %y = OpFMul %float %x %x %r = OpFRem %float %y %x "
        ptx = self.code_for(assemble(body=body + "OpStore %out %r"))
        # LLVM's own is a division, a rounding and a product, with no loop.
        self.assertRegex(ptx, rb"bra\s")

    def test_each_gpu_gets_ptx_that_it_can_run(self) -> None:
        for processor, chosen in ("sm_75", "sm_70"), ("sm_89", "sm_80"), ("sm_120", "sm_90"):
            self.assertIn(
                f".target {chosen}\n".encode(), self.code_for(assemble(), (processor, "32"))
            )
        status, _, log = translate(assemble(), ("sm_61", "32"))
        self.assertEqual(status, 1)
        self.assertIn("compute capability 7.0", log)

    def test_bad_input_is_named(self) -> None:
        for arguments, words in [
            ((), "Usage"),
            (("sm_90", "64", "4"), "Usage"),
            (("gfx", "64", "4"), "Usage"),
            ((*NVIDIA, "9"), "no module of 9 bytes"),
            ((*NVIDIA, "4"), "the SPIR-V is damaged"),
        ]:
            result = run_translator(b"junk", *arguments)
            self.assertEqual(result.returncode, 1)
            self.assertIn(words, result.stderr.decode())

    def test_each_missing_package_is_named_with_its_cure(self) -> None:
        def obstacle(target: tuple[str, str]) -> str:
            return run_translator(b"junk", *target, "4", prefix=self.scratch).stderr.decode()

        def add(path: str) -> None:
            (self.scratch / path).parent.mkdir(parents=True, exist_ok=True)
            (self.scratch / path).touch()

        cure = f"micromamba create -p '{self.scratch}' -c conda-forge llvm-spirv-19 "
        self.assertIn("needs llvm-spirv-19 or a later one", obstacle(NVIDIA))
        add("bin/llvm-spirv-30")
        self.assertIn("needs NVIDIA's libdevice", obstacle(NVIDIA))
        self.assertIn(cure + "cuda-nvvm-tools", obstacle(NVIDIA))
        self.assertIn("needs ROCm's device libraries", obstacle(AMD_64))
        add("amdgcn/bitcode/ocml.bc")
        self.assertIn("needs ld.lld", obstacle(AMD_64))
        self.assertIn(cure + "lld rocm-device-libs", obstacle(AMD_64))
        add("bin/ld.lld")
        self.assertIn("libLLVM.so.30.1", obstacle(AMD_64))

    def test_yoke_info_says_whether_a_device_takes_spirv(self) -> None:
        def device(**variables: str | Path) -> dict[str, object]:
            simulated = BUILD / "test" / "drivers" / "cuda"
            return adapters(LD_LIBRARY_PATH=simulated, **variables)["cuda"]["devices"][0]

        def verdict(**variables: str | Path) -> tuple[object, object]:
            found = device(**variables)
            return found["spirv"], found["spirv_reason"]

        self.assertEqual(verdict(YOKE_LLVM_PREFIX=LLVM), (True, None))
        takes, reason = verdict(YOKE_LLVM_PREFIX=self.scratch)
        self.assertFalse(takes)
        self.assertIn("micromamba create", str(reason))
        takes, reason = verdict(YOKE_LLVM_PREFIX=LLVM, YOKE_SIM_ARCHITECTURE="61")
        self.assertFalse(takes)
        self.assertIn("compute capability 7.0", str(reason))

        # Where the cure puts them, or else from the system.
        home = self.scratch / "home"
        system = {"PATH": f"{LLVM}/bin:/usr/bin:/bin", "CUDA_HOME": LLVM}
        self.assertEqual(verdict(YOKE_LLVM_PREFIX="", HOME=home, **system), (True, None))
        (home / ".local" / "share" / "yoke").mkdir(parents=True)
        (home / ".local" / "share" / "yoke" / "llvm").symlink_to(LLVM)
        for prefix in "", "~/.local/share/yoke/llvm":
            self.assertEqual(verdict(YOKE_LLVM_PREFIX=prefix, HOME=home), (True, None))


if __name__ == "__main__":
    unittest.main()
