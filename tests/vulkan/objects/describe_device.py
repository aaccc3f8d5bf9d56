"""Writes the page of features from the driver's answers: describe_device.py DRIVER VK_XML PAGE [--check]."""

import ctypes
import os
import re
import sys
import textwrap
from pathlib import Path

from driver import Driver

FORMAT_USES = {
    "sampled": "SAMPLED_IMAGE",
    "filtered": "SAMPLED_IMAGE_FILTER_LINEAR",
    "attachment": "COLOR_ATTACHMENT|DEPTH_STENCIL_ATTACHMENT",
    "blended": "COLOR_ATTACHMENT_BLEND",
    "storage": "STORAGE_IMAGE",
    "atomic": "STORAGE_IMAGE_ATOMIC",
    "blit source": "BLIT_SRC",
    "blit target": "BLIT_DST",
    "vertex": "VERTEX_BUFFER",
    "texel buffer": "UNIFORM_TEXEL_BUFFER",
}
# What depends on the release, the headers or the machine, and long runs of hints.
LEFT_OUT = re.compile(
    r"sType|pNext|driver|conformance|deviceLUID|deviceNode|.*UUID|pCopy|copy.*LayoutCount|integerDotProduct"
)


def paragraph(names):
    return textwrap.fill(", ".join(f"`{name}`" for name in names), 110) + "\n"


def extending(driver, outer):
    """The structures of each core version, then those of extensions that are not core."""
    yield from (f"VkPhysicalDeviceVulkan1{minor}{outer}" for minor in range(1, driver.minor_version + 1))
    for name in driver.device_extensions:
        extension = driver.registry.find(f"extensions/extension[@name='{name}']")
        for reference in extension.iter("type"):
            element = driver.structures.get(reference.get("name"))
            if element is not None and element.get("alias"):
                element = driver.structures[element.get("alias")]
            is_outside_core = element is not None and re.search(r"[A-Z]{3}$", element.get("name"))
            if is_outside_core and f"VkPhysicalDevice{outer}2" in element.get("structextends", ""):
                yield element.get("name")


def query_all(driver, outer):
    core = driver.new(f"VkPhysicalDevice{outer}")
    driver.call(f"vkGetPhysicalDevice{outer}", driver.physical_device, ctypes.byref(core))
    yield getattr(core, "limits", core)
    for name in dict.fromkeys(extending(driver, outer)):
        yield driver.query(f"vkGetPhysicalDevice{outer}2", f"VkPhysicalDevice{outer}2", name)


def members_of(structure):
    return [(name, getattr(structure, name)) for name, _ in structure._fields_ if not LEFT_OUT.match(name)]


def features(driver):
    members = [member for structure in query_all(driver, "Features") for member in members_of(structure)]
    yield "## Features\n"
    yield paragraph(sorted({name for name, value in members if value}))
    yield "### Not offered\n"
    yield paragraph(sorted({name for name, value in members if not value}))


def formats(driver):
    groups = {}
    for value, name in sorted(driver.enumerations["VkFormat"].items()):
        answer = driver.query(
            "vkGetPhysicalDeviceFormatProperties2", "VkFormatProperties2", "VkFormatProperties3", value
        )
        bits = answer.optimalTilingFeatures | answer.bufferFeatures
        uses = [
            use
            for use, words in FORMAT_USES.items()
            if any(bits & driver.values[f"VK_FORMAT_FEATURE_{word}_BIT"] for word in words.split("|"))
        ]
        uses += ["linear tiling"] if answer.linearTilingFeatures else []
        if uses:
            groups.setdefault(", ".join(uses), []).append(name.removeprefix("VK_FORMAT_"))
    yield "## Formats\n"
    yield "Every format that can be sampled can be copied, on the host too.\n"
    for uses, names in groups.items():
        yield f"**{uses.capitalize()}:**"
        yield paragraph(names)


def text_of(driver, value, type_name):
    if isinstance(value, ctypes.Array):
        return ", ".join(text_of(driver, element, type_name) for element in value)
    if isinstance(value, ctypes.Structure):
        return " x ".join(str(element) for _, element in members_of(value))
    if type_name == "VkBool32":
        return "yes" if value else "no"
    if names := driver.enumerations.get(type_name.replace("Flags", "FlagBits")):
        parts = [1 << bit for bit in range(32) if value >> bit & 1] if "Flags" in type_name else [value]
        prefix = re.match(r".*_", os.path.commonprefix(list(names.values())))[0]
        return ", ".join(names[part].removeprefix(prefix).removesuffix("_BIT") for part in parts)
    return f"{value:g}" if isinstance(value, float) else str(value)


def limits(driver):
    yield "## Limits and properties\n"
    yield "| Name | Value |\n|---|---|"
    rows = {}
    for structure in query_all(driver, "Properties"):
        types = {m.findtext("name"): m.findtext("type") for m in driver.members(type(structure).__name__)}
        for name, value in members_of(structure):
            rows[name] = f"| `{name}` | {text_of(driver, value, types[name])} |"
    yield from rows.values()


def page(driver):
    yield "# Features, extensions, formats and limits\n"
    yield f"tilepipe offers Vulkan 1.{driver.minor_version}. This page holds the driver's own answers;"
    yield "`ninja -C build features-page` writes it. `src/vulkan/offered.txt` decides what is offered.\n"
    yield "## Instance extensions\n"
    yield paragraph(driver.instance_extensions)
    yield "## Device extensions\n"
    yield paragraph(driver.device_extensions)
    yield from features(driver)
    yield from formats(driver)
    yield from limits(driver)


library_path, registry_path, page_path, *options = sys.argv[1:]
text = "\n".join(page(Driver(library_path, registry_path))) + "\n"
if options != ["--check"]:
    Path(page_path).write_text(text, encoding="utf-8")
elif Path(page_path).read_text(encoding="utf-8") != text:
    sys.exit(f"{page_path} is out of date: run `ninja -C build features-page`")
