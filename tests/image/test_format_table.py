"""The format table against Khronos's registry. Arguments: print_formats, vk.xml."""

import json
import re
import subprocess
import sys
import unittest
from xml.etree import ElementTree

PRINTER, REGISTRY = sys.argv[1:3]
TYPES = ["NONE", "UNORM", "SNORM", "USCALED", "SSCALED", "UINT", "SINT", "SFLOAT", "UFLOAT", "SHARED", "SRGB"]
COMPRESSIONS = {None: 0, "BC": 1, "ETC2": 2, "EAC": 2, "ASTC LDR": 3}
SLOTS = {"R": 0, "G": 1, "B": 2, "A": 3, "D": 0, "S": 0}


def fields_in_name(name):
    """Each channel's offset and size in bits, by the naming rules of the specification's Formats chapter."""
    stem = re.sub(r"_(422|[US](NORM|SCALED|INT|FLOAT)|SRGB).*", "", name.removeprefix("VK_FORMAT_"))
    fields = [(letter, int(size)) for letter, size in re.findall(r"([A-Z])(\d+)", stem)]
    packed = re.search(r"PACK(\d+)", name)
    places, offset = {}, 0
    for letter, size in fields:
        place = offset
        if packed:
            word = int(packed[1])
            place = offset // word * word + word - offset % word - size
        places.setdefault(letter, [place, size])
        offset += size
    return places


class FormatTable(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        output = subprocess.run([PRINTER], check=True, capture_output=True, text=True).stdout
        cls.table = [json.loads(line) for line in output.splitlines()]
        cls.root = ElementTree.parse(REGISTRY).getroot()
        cls.registry = {entry.get("name"): entry for entry in cls.root.iterfind("formats/format")}

    def test_every_core_format_is_there(self):
        core = {entry.get("name") for entry in self.root.iterfind("enums[@name='VkFormat']/enum")}
        core |= {entry.get("name") for entry in self.root.iterfind("feature/*/enum[@extends='VkFormat']")}
        optional = {name for name in core if re.search("UNDEFINED|ASTC.*SFLOAT", name)}
        self.assertEqual({row["name"] for row in self.table}, core - optional)
        self.assertEqual([row["name"] for row in self.table if not row["found"]], [])

    def test_blocks(self):
        for row in self.table:
            entry = self.registry[row["name"]]
            with self.subTest(row["name"]):
                self.assertEqual(row["size"], int(entry.get("blockSize")))
                self.assertEqual(row["extent"], json.loads(f"[{entry.get('blockExtent', '1,1,1')}]")[:2])
                self.assertEqual(row["compression"], COMPRESSIONS[entry.get("compressed")])

    def test_planes(self):
        for row in self.table:
            planes = self.registry[row["name"]].findall("plane")
            if planes:
                with self.subTest(row["name"]):
                    self.assertEqual(row["planes"], [plane.get("compatible") for plane in planes])
                    divisors = [int(planes[1].get(name)) for name in ("widthDivisor", "heightDivisor")]
                    self.assertEqual([1 << shift for shift in row["chroma_shift"]], divisors)

    def test_channels(self):
        for row in self.table:
            if row["compression"] or len(row["planes"]) > 1:
                continue
            places = fields_in_name(row["name"])
            expected = [[0, 0, 0]] * 4
            for component in self.registry[row["name"]].iterfind("component"):
                letter, kind = component.get("name"), component.get("numericFormat")
                if "E" in places:
                    kind = "SHARED"
                elif (letter, kind) == ("A", "SRGB"):
                    kind = "UNORM"
                expected[SLOTS[letter]] = [TYPES.index(kind), *places[letter]]
            with self.subTest(row["name"]):
                self.assertEqual(row["channels"], expected)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
