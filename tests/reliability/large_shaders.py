"""Modules that are large in one way each, by a number that the caller gives."""

import struct

from assembly import calling, module, procedure

UNCHANGED = "%y = OpCopyObject %uint %x"
BOUND_OFFSET_B = 12
OP_NOP = 0
OP_SOURCE_CONTINUED = 2


def lines(template, numbers):
    """The template once for each number i, with j one more."""
    return "\n".join(template.format(i=i, j=i + 1) for i in numbers) + "\n"


def array_type(length):
    return f"%length = OpConstant %uint {length}\n%array = OpTypeArray %uint %length\n"


def array_variable(length, storage="Private"):
    return f"""{array_type(length)}
        %to_array = OpTypePointer {storage} %array
        %to_element = OpTypePointer {storage} %uint
        %variable = OpVariable %to_array {storage}"""


def call_tree(depth, body=""):
    """Runs `body` 2 ** depth times."""
    functions = "".join(procedure(f"f{i}", f"f{i + 1}", f"f{i + 1}") for i in range(depth))
    return calling(functions + procedure(f"f{depth}", body=body))


def instruction(opcode, word_count):
    return struct.pack("<HH", opcode, word_count).ljust(4 * word_count, b"\0")


def padded(size_B):
    code = module(UNCHANGED)
    for filler in instruction(OP_SOURCE_CONTINUED, 1024), instruction(OP_NOP, 1):
        code += filler * ((size_B - len(code)) // len(filler))
    return code


def with_bound(id_count):
    code = bytearray(module(UNCHANGED))
    struct.pack_into("<I", code, BOUND_OFFSET_B, id_count)
    return code


def workgroup(invocation_count):
    return module(UNCHANGED, width=invocation_count)


def indexed_array(length, storage="Private"):
    body = """
        %stored = OpAccessChain %to_element %variable %i
        OpStore %stored %x
        %loaded = OpAccessChain %to_element %variable %x
        %y = OpLoad %uint %loaded"""
    return module(body, array_variable(length, storage))


def shared_array(size_B):
    return indexed_array(size_B // 4, "Workgroup")


def null_array(length):
    return module(
        "%y = OpCompositeExtract %uint %null 0", array_type(length) + "%null = OpConstantNull %array"
    )


def null_arrays(count):
    """Each takes 8 MiB to hold, and makes one operation."""
    return module(UNCHANGED, array_type(1 << 20) + lines("%null{i} = OpConstantNull %array", range(count)))


def array_copies(count, length=1024):
    """Each takes four operations for each element: two indices, a load and a store."""
    return module(lines("OpCopyMemory %variable %variable", range(count)) + UNCHANGED, array_variable(length))


def copied_values(count):
    """Each copy is of 65,536 numbers, and makes nothing."""
    body = lines("%copy{i} = OpCopyObject %array %null", range(count)) + UNCHANGED
    return module(body, array_type(1 << 16) + "%null = OpConstantNull %array")


def nested_types(depth):
    return module(
        UNCHANGED, "%t1 = OpTypeStruct %uint\n" + lines("%t{j} = OpTypeStruct %t{i}", range(1, depth))
    )


def nested_calls(depth, body="", declarations=""):
    functions = "".join(procedure(f"f{i}", f"f{i + 1}") for i in range(depth - 1))
    return calling(functions + procedure(f"f{depth - 1}", body=body), declarations)


def long_code_in_deep_calls(depth):
    """A hundred loads for each call around them."""
    return nested_calls(depth, "%all = OpLoad %array %variable", array_variable(100 * depth))


def nested_ifs(depth):
    opening = """
        %other{i} = OpAtomicIIncrement %uint %own %one %zero
        %condition{i} = OpULessThan %bool %other{i} %five
        OpSelectionMerge %merge{i} None
        OpBranchConditional %condition{i} %then{i} %merge{i}
        %then{i} = OpLabel"""
    closing = "OpBranch %merge{i}\n%merge{i} = OpLabel"
    return module(lines(opening, range(depth)) + lines(closing, reversed(range(depth))) + UNCHANGED)


def nested_loops(depth):
    opening = """
        OpBranch %loop{i}
        %loop{i} = OpLabel
        %other{i} = OpAtomicIIncrement %uint %own %one %zero
        %condition{i} = OpULessThan %bool %other{i} %five
        OpLoopMerge %merge{i} %continue{i} None
        OpBranchConditional %condition{i} %body{i} %merge{i}
        %body{i} = OpLabel"""
    closing = "OpBranch %continue{i}\n%continue{i} = OpLabel\nOpBranch %loop{i}\n%merge{i} = OpLabel"
    return module(lines(opening, range(depth)) + lines(closing, reversed(range(depth))) + UNCHANGED)


def wide_switch(count):
    """Gives one more than a number below `count`, and else zero."""
    cases = range(count)
    body = (
        f"OpSelectionMerge %merge None\nOpSwitch %x %merge {lines('{i} %case{i}', cases)}"
        + lines("%case{i} = OpLabel\nOpBranch %merge", cases)
        + f"%merge = OpLabel\n%y = OpPhi %uint %zero %entry {lines('%number{j} %case{i}', cases)}"
    )
    return module(body, lines("%number{j} = OpConstant %uint {j}", cases))


def row_of_breaks(count):
    start = """
        OpBranch %loop
        %loop = OpLabel
        OpLoopMerge %merge %continue None
        OpBranch %step0"""
    end = f"""
        %step{count} = OpLabel
        OpBranch %continue
        %continue = OpLabel
        OpBranch %loop
        %merge = OpLabel
        {UNCHANGED}"""
    return module(
        start + lines("\n%step{i} = OpLabel\nOpBranchConditional %small %merge %step{j}", range(count)) + end
    )


def row_of_branches(count):
    """Each number is replaced by zero in a branch of its own, and all are added up after the last."""
    branch = """
        %is{i} = OpIEqual %bool %x %number{i}
        OpSelectionMerge %block{j} None
        OpBranchConditional %is{i} %then{i} %block{j}
        %then{i} = OpLabel
        OpStore %own %zero
        OpBranch %block{j}
        %block{j} = OpLabel
        %kept{i} = OpPhi %uint %number{i} %block{i} %zero %then{i}"""
    body = (
        "%sum0 = OpCopyObject %uint %zero\nOpBranch %block0\n%block0 = OpLabel"
        + lines(branch, range(count))
        + lines("%sum{j} = OpIAdd %uint %sum{i} %kept{i}", range(count))
        + f"%y = OpCopyObject %uint %sum{count}"
    )
    return module(body, lines("%number{i} = OpConstant %uint {i}", range(count)))


def wide_block(count):
    """Loads each member of a block four times."""
    members = range(count)
    declarations = f"""
        %Wide = OpTypeStruct {"%uint " * count}
        %to_wide = OpTypePointer Uniform %Wide
        %to_member = OpTypePointer Uniform %uint
        %wide = OpVariable %to_wide Uniform
        {lines("%number{i} = OpConstant %uint {i}", members)}"""
    loads = "".join(
        f"%place{i} = OpAccessChain %to_member %wide %number{i % count}\n%value{i} = OpLoad %uint %place{i}\n"
        for i in range(4 * count)
    )
    offsets = "".join(f"OpMemberDecorate %Wide {i} Offset {4 * i}\n" for i in members)
    return module(loads + UNCHANGED, declarations, decorations="OpDecorate %Wide Block\n" + offsets)
