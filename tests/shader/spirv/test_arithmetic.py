"""Shaders' arithmetic against Python's, within the precision that the Vulkan specification asks for."""

import math
import random
import struct
import unittest

from shaders import MASK, evaluate, rounded, signed

ROWS = 512


def ulp(number):
    return 2.0 ** (max(math.frexp(number)[1], -125) - 24)


def ulps(count):
    return lambda x, exact: count * ulp(exact)


def absolute(error):
    return lambda x, exact: error


def exponential_error(x, exact):
    return (3 + 2 * abs(x)) * ulp(exact)


def logarithm_error(x, exact):
    return 2**-21 if 0.5 <= x <= 2 else 3 * ulp(exact)


def between(low, high):
    return lambda generator: generator.uniform(low, high)


def any_size(generator):
    return 2.0 ** (generator.uniform(-1, 1) * generator.choice([2, 10, 120]))


# An expression of a, how to choose a, the true value, and the error allowed. Where Vulkan is looser than
# programs can bear, the bound is tighter than Vulkan's.
FUNCTIONS = [
    ("exp2(a)", between(-125, 127), lambda x: 2**x, exponential_error),
    ("exp2(a)", between(-1, 1), lambda x: 2**x, exponential_error),
    ("exp(a)", between(-80, 80), math.exp, exponential_error),
    ("log2(a)", any_size, math.log2, logarithm_error),
    ("log(a)", any_size, math.log, logarithm_error),
    ("pow(a, 2.2)", between(0, 1), lambda x: x ** rounded(2.2), absolute(1e-6)),
    ("pow(a, 5.0)", between(0, 9), lambda x: x**5, ulps(4)),
    ("pow(a, 128.0)", between(0.506, 1.9), lambda x: x**128, ulps(128)),
    ("pow(a, 128.0)", between(0, 0.505), lambda x: 0, absolute(0)),
    ("a / 255.0", between(-1000, 1000), lambda x: x / 255, ulps(0.5)),
    ("a / -49.0", lambda generator: 49 * generator.randrange(300000), lambda x: x / -49, absolute(0)),
    ("inversesqrt(a)", any_size, lambda x: x**-0.5, ulps(2)),
    ("sin(a)", between(-1000, 1000), math.sin, absolute(4e-7)),
    ("cos(a)", between(-1000, 1000), math.cos, absolute(4e-7)),
    ("tan(a)", between(-1.5, 1.5), math.tan, ulps(64)),
    ("asin(a)", between(-1, 1), math.asin, ulps(32)),
    ("acos(a)", between(-1, 1), math.acos, ulps(32)),
    ("atan(a)", between(-9, 9), math.atan, ulps(32)),
    ("atan(a, -0.5)", between(-9, 9), lambda x: math.atan2(x, -0.5), ulps(32)),
    ("sinh(a)", between(-2, 2), math.sinh, absolute(2e-6)),
    ("cosh(a)", between(-2, 2), math.cosh, absolute(2e-6)),
    ("tanh(a)", between(-100, 100), math.tanh, absolute(1e-6)),
    ("asinh(a)", between(-100, 100), math.asinh, absolute(2e-6)),
    ("acosh(a)", between(1, 100), math.acosh, absolute(2e-6)),
    ("atanh(a)", between(-0.9, 0.9), math.atanh, absolute(2e-6)),
]


def field(number, offset, count):
    return number >> offset & (1 << count) - 1


def half_bits(number):
    return struct.unpack("H", struct.pack("e", number))[0]


INTEGER_EXPRESSIONS = {
    "int(a) / int(b | 1u)": lambda a, b, c: math.trunc(signed(a) / signed(b | 1)),
    "int(a) % int(b | 1u)": lambda a, b, c: signed(a) % signed(b | 1),
    "int(a) >> (b & 31u)": lambda a, b, c: signed(a) >> (b & 31),
    "findMSB(a)": lambda a, b, c: a.bit_length() - 1,
    "findMSB(int(a))": lambda a, b, c: max(signed(a), ~signed(a)).bit_length() - 1,
    "findLSB(a)": lambda a, b, c: (a & -a).bit_length() - 1,
    "bitCount(a)": lambda a, b, c: a.bit_count(),
    "sign(int(a))": lambda a, b, c: (signed(a) > 0) - (signed(a) < 0),
    "bitfieldExtract(a, int(b % 17), int(c % 17))": lambda a, b, c: field(a, b % 17, c % 17),
    "bitfieldExtract(int(a), int(b % 17), int(c % 16 + 1))": lambda a, b, c: signed(a >> b % 17, c % 16 + 1),
    "bitfieldInsert(a, b, 0, int(c % 33))": lambda a, b, c: a ^ field(a ^ b, 0, c % 33),
    "high_product(int(a), int(b))": lambda a, b, c: signed(a) * signed(b) >> 32,
    "carry(a, b)": lambda a, b, c: a + b >> 32,
    "uint64_t(a) * b + c >> 20": lambda a, b, c: a * b + c >> 20,
    "int(int8_t(a) * int8_t(b))": lambda a, b, c: signed(a * b, 8),
    "uint16_t(a) + uint16_t(b)": lambda a, b, c: a + b & 0xFFFF,
    "pack32(unpack8(a).wzyx)": lambda a, b, c: int.from_bytes(a.to_bytes(4, "little"), "big"),
    "uvec3(a, b, c)[a % 3]": lambda a, b, c: (a, b, c)[a % 3],
    "packUnorm4x8(unpackUnorm4x8(a))": lambda a, b, c: a,
    "packSnorm2x16(unpackSnorm2x16(a | 0x10001))": lambda a, b, c: a | 0x10001,
    "packHalf2x16(vec2(a % 5000, 0.5))": lambda a, b, c: half_bits(a % 5000) | half_bits(0.5) << 16,
    "double(a) * 0.75lf": lambda a, b, c: a * 3 // 4,
}
INTEGER_HELPERS = """
    int high_product(int a, int b) { int high, low; imulExtended(a, b, high, low); return high; }
    uint carry(uint a, uint b) { uint carried; uaddCarry(a, b, carried); return carried; }"""

# Small whole numbers keep all of these exact, or nearly so.
FLOAT_EXPRESSIONS = {
    "(mat2x3(1, 2, 3, a, b, c) * vec2(c, a)).y": lambda a, b, c: 2 * c + b * a,
    "(vec3(a, b, c) * mat2x3(1, 2, 3, 4, 5, 6)).y": lambda a, b, c: 4 * a + 5 * b + 6 * c,
    "(mat2(a, b, c, 1) * mat2(2, a, 3, b))[1][0]": lambda a, b, c: 3 * a + c * b,
    "transpose(outerProduct(vec3(a, b, c), vec2(2, c)))[1][1]": lambda a, b, c: b * c,
    "determinant(mat3(a, 1, 0, 2, b, 3, 0, 4, c))": lambda a, b, c: a * (b * c - 12) - 2 * c,
    "inverse(mat4(1, 0, 0, 0, a, 1, 0, 0, 0, b, 1, 0, 0, 0, c, 2))[3][0]": lambda a, b, c: -a * b * c / 2,
    "cross(vec3(a, b, c), vec3(1, 2, 3)).y": lambda a, b, c: c - 3 * a,
    "distance(vec2(a, b), vec2(c, 1))": lambda a, b, c: math.hypot(a - c, b - 1),
    "normalize(vec3(a, b, 1)).x": lambda a, b, c: a / math.hypot(a, b, 1),
    "reflect(vec2(a, b), vec2(0, 1)).y": lambda a, b, c: -b,
    "refract(vec2(0.6, -0.8), vec2(0, 1), abs(a)).x": lambda a, b, c: 0.6 * abs(a) if abs(a) <= 1 else 0,
    "mod(a, 3.0)": lambda a, b, c: a % 3,
    "mix(a, b, c)": lambda a, b, c: a + (b - a) * c,
    "smoothstep(-10.0, 10.0, a)": lambda a, b, c: (a / 20 + 0.5) ** 2 * (2 - a / 10),
    "ldexp(a, int(b))": lambda a, b, c: a * 2**b,
    "significand(a)": lambda a, b, c: math.frexp(a)[0],
    "exponent(a)": lambda a, b, c: math.frexp(a)[1],
    "modf(a / 4, whole)": lambda a, b, c: math.modf(a / 4)[0],
    "float16_t(a) * float16_t(b)": lambda a, b, c: a * b,
}
FLOAT_HELPERS = """
    float whole;
    float significand(float x) { int power; return frexp(x, power); }
    int exponent(float x) { int power; frexp(x, power); return power; }"""


class Arithmetic(unittest.TestCase):
    def setUp(self):
        self.random = random.Random(1)

    def test_transcendental_functions(self):
        for text, choose, function, allowed in FUNCTIONS:
            inputs = [rounded(choose(self.random)) for _ in range(ROWS)]
            (results,) = evaluate("float", "f", [text], [(x, 0, 0) for x in inputs])
            with self.subTest(text):
                for x, result in zip(inputs, results, strict=True):
                    self.assertAlmostEqual(result, function(x), delta=allowed(x, function(x)), msg=f"a = {x}")

    def test_values_that_programs_count_on(self):
        expected = {
            "exp2(a)": 1,
            "log2(b)": 0,
            "log2(a)": -math.inf,
            "log2(8 * b)": 3,
            "exp2(200 * b)": math.inf,
            "exp2(-200 * b)": 0,
            "pow(a, 0.1 * b)": 0,
            "pow(b, 7.3 * b)": 1,
            "sin(a)": 0,
            "cos(a)": 1,
            "atan(a, b)": 0,
            "tanh(1e30 * b)": 1,
            "max(c, 0.0)": 0,
            "max(0.0, c)": 0,
            "clamp(c, 0.0, 1.0)": 0,
            "isnan(c)": 1,
            "isnan(log(-b))": 1,
            "isnan(acos(2 * b))": 1,
            "isnan(atan(c, b))": 1,
            "isnan(sign(c))": 0,
            "c != c": 1,
            "c >= b": 0,
            "mix(1e9, 0.1 * b, b)": rounded(0.1),
        }
        results = evaluate("float", "f", list(expected), [(0, 1, math.nan)] * 16)
        self.assertEqual({text: column[0] for text, column in zip(expected, results, strict=True)}, expected)

    def test_integers(self):
        edges = [0, 1, 2, 31, 32, 0x7FFFFFFF, 0x80000001, MASK]
        rows = [
            [self.random.choice([self.random.getrandbits(32), self.random.choice(edges)]) for _ in range(3)]
            for _ in range(ROWS)
        ]
        results = evaluate("uint", "I", list(INTEGER_EXPRESSIONS), rows, INTEGER_HELPERS)
        for (text, function), column in zip(INTEGER_EXPRESSIONS.items(), results, strict=True):
            with self.subTest(text):
                self.assertEqual(column, [function(*row) & MASK for row in rows])

    def test_vectors_and_matrices(self):
        rows = [[self.random.randint(-9, 9) for _ in range(3)] for _ in range(64)]
        results = evaluate("float", "f", list(FLOAT_EXPRESSIONS), rows, FLOAT_HELPERS)
        for (text, function), column in zip(FLOAT_EXPRESSIONS.items(), results, strict=True):
            with self.subTest(text):
                for row, result in zip(rows, column, strict=True):
                    self.assertAlmostEqual(result, function(*row), delta=1e-5, msg=row)

    def test_subgroups(self):
        """Only the lanes whose b is odd take part."""
        expected = {
            "subgroupAdd(a)": lambda a, on, lane: sum(a[i] for i in on),
            "subgroupExclusiveAdd(a)": lambda a, on, lane: sum(a[i] for i in on if i < lane),
            "uint(subgroupInclusiveMax(float(a)))": lambda a, on, lane: max(a[i] for i in on if i <= lane),
            "subgroupClusteredMin(a, 4)": lambda a, on, lane: min(a[i] for i in on if i // 4 == lane // 4),
            "subgroupBroadcastFirst(a)": lambda a, on, lane: a[on[0]],
            "uint(subgroupElect())": lambda a, on, lane: lane == on[0],
            "uint(subgroupAll(a > 9))": lambda a, on, lane: all(a[i] > 9 for i in on),
            "uint(subgroupXor(a > 50))": lambda a, on, lane: sum(a[i] > 50 for i in on) % 2,
            "subgroupBallot(a > 50).x": lambda a, on, lane: sum(1 << i for i in on if a[i] > 50),
            "subgroupBallotExclusiveBitCount(subgroupBallot(true))": lambda a, on, lane: on.index(lane),
            "subgroupShuffle(a, subgroupBallotFindMSB(subgroupBallot(true)))": lambda a, on, lane: a[on[-1]],
        }
        rows = [[self.random.randrange(100) for _ in range(3)] for _ in range(128)]
        results = evaluate("uint", "I", [f"b % 2 == 1 ? {text} : 0" for text in expected], rows)
        for (text, function), column in zip(expected.items(), results, strict=True):
            for first in range(0, len(rows), 16):
                a = [row[0] for row in rows[first : first + 16]]
                on = [lane for lane in range(16) if rows[first + lane][1] % 2]
                with self.subTest(text):
                    self.assertEqual(
                        [column[first + lane] for lane in on], [function(a, on, lane) for lane in on]
                    )


if __name__ == "__main__":
    unittest.main()
