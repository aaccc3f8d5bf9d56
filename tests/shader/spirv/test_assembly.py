"""SPIR-V that no GLSL compiler writes: unusual but valid forms, and modules that must be refused."""

import unittest

from shaders import MASK, ProgramError, assemble, run_on


def module(body, declarations="", functions="", mode=""):
    """`body` ends a block that has loaded %x, and its last block defines %y. Invocation i maps word i."""
    return assemble(f"""
        OpCapability Shader
        OpCapability Int64
        OpCapability VariablePointers
        OpCapability DotProduct
        OpCapability DotProductInput4x8BitPacked
        OpCapability SignedZeroInfNanPreserve
        %glsl = OpExtInstImport "GLSL.std.450"
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main" %index %buffer
        OpExecutionMode %main LocalSize 16 1 1
        {mode}
        OpDecorate %index BuiltIn LocalInvocationIndex
        OpDecorate %buffer DescriptorSet 0
        OpDecorate %buffer Binding 0
        OpDecorate %Block Block
        OpMemberDecorate %Block 0 Offset 0
        OpDecorate %words ArrayStride 4
        OpDecorate %to_word ArrayStride 4
        %void = OpTypeVoid
        %bool = OpTypeBool
        %uint = OpTypeInt 32 0
        %ulong = OpTypeInt 64 0
        %procedure = OpTypeFunction %void
        %words = OpTypeRuntimeArray %uint
        %Block = OpTypeStruct %words
        %to_block = OpTypePointer StorageBuffer %Block
        %to_word = OpTypePointer StorageBuffer %uint
        %to_input = OpTypePointer Input %uint
        %zero = OpConstant %uint 0
        %one = OpConstant %uint 1
        %five = OpConstant %uint 5
        %sixteen = OpConstant %uint 16
        %index = OpVariable %to_input Input
        %buffer = OpVariable %to_block StorageBuffer
        {declarations}
        {functions}
        %main = OpFunction %void None %procedure
        %entry = OpLabel
        %i = OpLoad %uint %index
        %own = OpAccessChain %to_word %buffer %zero %i
        %x = OpLoad %uint %own
        %small = OpULessThan %bool %x %five
        {body}
        OpStore %own %y
        OpReturn
        OpFunctionEnd""")


class Valid(unittest.TestCase):
    def check(self, function, body, declarations=""):
        self.assertEqual(
            run_on("I", module(body, declarations), range(48))[:16], [function(x) & MASK for x in range(16)]
        )

    def test_arms_that_meet_before_their_merge_block(self):
        self.check(
            lambda x: x + (1 if x < 5 else 16),
            """
            OpSelectionMerge %merge None
            OpBranchConditional %small %left %right
            %left = OpLabel
            OpBranch %meeting
            %right = OpLabel
            OpBranch %meeting
            %meeting = OpLabel
            %step = OpPhi %uint %one %left %sixteen %right
            %y = OpIAdd %uint %x %step
            OpBranch %merge
            %merge = OpLabel""",
        )

    def test_phis_that_swap_and_are_read_after_their_loop(self):
        self.check(
            lambda x: 1 if x % 2 else 5,
            """
            OpBranch %loop
            %loop = OpLabel
            %y = OpPhi %uint %five %entry %other %loop
            %other = OpPhi %uint %one %entry %y %loop
            %count = OpPhi %uint %zero %entry %next %loop
            %next = OpIAdd %uint %count %one
            %again = OpULessThan %bool %count %x
            OpLoopMerge %merge %loop None
            OpBranchConditional %again %loop %merge
            %merge = OpLabel""",
        )

    def test_switch_on_64_bits(self):
        self.check(
            lambda x: 5 if x == 3 else 0,
            """
            %wide = OpUConvert %ulong %x
            OpSelectionMerge %merge None
            OpSwitch %wide %merge 0x100000002 %never 3 %three
            %never = OpLabel
            OpBranch %merge
            %three = OpLabel
            OpBranch %merge
            %merge = OpLabel
            %y = OpPhi %uint %zero %entry %one %never %five %three""",
        )

    def test_variable_pointers(self):
        self.check(
            lambda x: 16 + x if x < 5 else 21,
            """
            %fixed = OpAccessChain %to_word %buffer %zero %five
            %chosen = OpSelect %to_word %small %own %fixed
            %moved = OpPtrAccessChain %to_word %chosen %sixteen
            %y = OpLoad %uint %moved""",
        )

    def test_specialisation_constant_operations(self):
        self.check(
            lambda x: x * 80,
            "%y = OpIMul %uint %x %product",
            """
            %given = OpSpecConstant %uint 16
            %product = OpSpecConstantOp %uint IMul %given %five""",
        )

    def test_minus_zero_is_the_lesser_when_signs_are_preserved(self):
        body = """
            %number = OpBitcast %float %x
            %negated = OpFNegate %float %number
            %least = OpExtInst %float %glsl FMin %negated %number
            %y = OpBitcast %uint %least"""
        mode = "OpExecutionMode %main SignedZeroInfNanPreserve 32"
        code = module(body, "%float = OpTypeFloat 32", mode=mode)
        self.assertEqual(run_on("I", code, [0, 1 << 31] * 8), [1 << 31] * 16)

    def test_saturating_dot_product(self):
        self.check(
            lambda x: max(-(2**31) + 9 - 2 * x, -(2**31)),
            """
            %y = OpSDotAccSat %uint %x %minus_two %near_lowest PackedVectorFormat4x8Bit""",
            """
            %minus_two = OpConstant %uint 0xfe
            %near_lowest = OpConstant %uint 0x80000009""",
        )


def procedure(name, *callees):
    calls = "".join(f"%{name}_{i} = OpFunctionCall %void %{callee}\n" for i, callee in enumerate(callees))
    start = f"%{name} = OpFunction %void None %procedure\n%{name}_entry = OpLabel\n"
    return f"{start}{calls}OpReturn\nOpFunctionEnd\n"


class Refused(unittest.TestCase):
    CALL = "%nothing = OpFunctionCall %void %f0\n%y = OpCopyObject %uint %x"

    def check(self, reason, code):
        with self.assertRaisesRegex(
            ProgramError, f"exited with 1: (?s:.*)cannot compile a shader: .*{reason}"
        ):
            run_on("I", code, range(16))

    def test_recursion(self):
        self.check("calls itself", module(self.CALL, functions=procedure("f0", "f1") + procedure("f1", "f0")))

    def test_calls_that_double_at_every_level(self):
        functions = "".join(procedure(f"f{i}", f"f{i + 1}", f"f{i + 1}") for i in range(60)) + procedure(
            "f60"
        )
        self.check("too large", module(self.CALL, functions=functions))

    def test_deep_calls(self):
        functions = "".join(procedure(f"f{i}", f"f{i + 1}") for i in range(5000)) + procedure("f5000")
        self.check("nest more than", module(self.CALL, functions=functions))

    def test_loop_with_two_entries(self):
        self.check(
            "not structured",
            module("""
            OpBranchConditional %small %left %right
            %left = OpLabel
            OpBranchConditional %small %right %end
            %right = OpLabel
            OpBranch %left
            %end = OpLabel
            %y = OpCopyObject %uint %x"""),
        )

    def test_huge_value(self):
        self.check(
            "scalars",
            module(
                "%y = OpCompositeExtract %uint %null 0",
                """
            %billion = OpConstant %uint 1000000000
            %huge = OpTypeArray %uint %billion
            %null = OpConstantNull %huge""",
            ),
        )

    def test_wrong_types(self):
        self.check("types do not fit", module("%y = OpFMul %uint %x %i"))

    def test_use_before_definition(self):
        self.check("not defined", module("%y = OpIAdd %uint %y %x"))


if __name__ == "__main__":
    unittest.main()
