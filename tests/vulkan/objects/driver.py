"""Calls the driver's library with no loader between, through types made from vk.xml."""

import ctypes
import functools
import re
import xml.etree.ElementTree as ET
from ctypes import byref, c_char_p, c_int32, c_uint32, c_void_p

SCALARS = {
    "char": ctypes.c_char,
    "float": ctypes.c_float,
    "int32_t": c_int32,
    "size_t": ctypes.c_size_t,
    "uint8_t": ctypes.c_uint8,
    "uint64_t": ctypes.c_uint64,
    "VkDeviceSize": ctypes.c_uint64,
    "VkFormatFeatureFlags2": ctypes.c_uint64,
}
FIRST_EXTENSION_VALUE = 1_000_000_000
VALUES_PER_EXTENSION = 1000


def is_vulkan(element):
    return "vulkan" in element.get("api", "vulkan").split(",")


def enum_values(root):
    """The number of each constant and enumerant that is no alias, and the enumeration of each."""
    values, groups = {}, {}
    for parent in root.findall("enums") + root.findall("feature") + root.findall("extensions/extension"):
        for enum in parent.iter("enum"):
            name = enum.get("name")
            if enum.get("offset"):
                extension = int(enum.get("extnumber") or parent.get("number"))
                value = (
                    FIRST_EXTENSION_VALUE + (extension - 1) * VALUES_PER_EXTENSION + int(enum.get("offset"))
                )
            elif enum.get("bitpos"):
                value = 1 << int(enum.get("bitpos"))
            elif re.fullmatch(r"\d+", enum.get("value", "")):
                value = int(enum.get("value"))
            else:
                continue
            values[name] = value
            groups.setdefault(enum.get("extends") or parent.get("name"), {})[value] = name
    return values, groups


class Driver:
    """An instance with every extension."""

    def __init__(self, library_path, registry_path):
        self.registry = ET.parse(registry_path).getroot()
        self.values, self.enumerations = enum_values(self.registry)
        self.structures = {e.get("name"): e for e in self.registry.findall("types/type[@category='struct']")}
        self.type_of = functools.cache(self.make_type)
        self.lookup = ctypes.CDLL(library_path).vk_icdGetInstanceProcAddr
        self.lookup.argtypes, self.lookup.restype = [c_void_p, c_char_p], c_void_p

        self.instance = c_void_p()
        self.instance_extensions = self.list_extensions("vkEnumerateInstanceExtensionProperties", None)
        packed_version = c_uint32()
        self.call("vkEnumerateInstanceVersion", byref(packed_version))
        self.minor_version = packed_version.value >> 12 & 0x3FF
        self.instance = self.create_instance(self.minor_version, self.instance_extensions)
        self.physical_device = c_void_p()
        self.call(
            "vkEnumeratePhysicalDevices", self.instance, byref(c_uint32(1)), byref(self.physical_device)
        )
        self.device_extensions = self.list_extensions(
            "vkEnumerateDeviceExtensionProperties", self.physical_device, None
        )

    def members(self, structure_name):
        return list(filter(is_vulkan, self.structures[structure_name].findall("member")))

    def make_type(self, name):
        """Anything unknown is an enumeration, flags or a VkBool32."""
        if name not in self.structures:
            return SCALARS.get(name, c_uint32)
        fields = []
        for member in self.members(name):
            is_pointer = "*" in (member.find("type").tail or "")
            field_type = c_void_p if is_pointer else self.type_of(member.findtext("type"))
            if length := re.match(r"\[(\d*)", member.find("name").tail or ""):
                field_type *= int(length[1] or self.values[member.findtext("enum")])
            fields.append((member.findtext("name"), field_type))
        return type(name, (ctypes.Structure,), {"_fields_": fields})

    def new(self, name, **members):
        if structure_type := self.members(name)[0].get("values"):
            members["sType"] = self.values[structure_type]
        return self.type_of(name)(**members)

    def call(self, name, *arguments, result_type=c_int32):
        return ctypes.CFUNCTYPE(result_type)(self.lookup(self.instance, name.encode()))(*arguments)

    def list_extensions(self, command, *arguments):
        count = c_uint32()
        self.call(command, *arguments, byref(count), None)
        array = (self.type_of("VkExtensionProperties") * count.value)()
        self.call(command, *arguments, byref(count), array)
        return [extension.extensionName.decode() for extension in array]

    def new_with_extensions(self, name, extensions, **members):
        names = (c_char_p * len(extensions))(*(extension.encode() for extension in extensions))
        info = self.new(
            name, enabledExtensionCount=len(names), ppEnabledExtensionNames=ctypes.addressof(names), **members
        )
        info.names = names
        return info

    def create_instance(self, minor_version, extensions):
        application = self.new("VkApplicationInfo", apiVersion=1 << 22 | minor_version << 12)
        info = self.new_with_extensions(
            "VkInstanceCreateInfo", extensions, pApplicationInfo=ctypes.addressof(application)
        )
        instance = c_void_p()
        assert self.call("vkCreateInstance", byref(info), None, byref(instance)) == 0
        return instance

    def query(self, command, outer_name, name, *arguments):
        """Fills in one structure that extends another."""
        inner = self.new(name)
        outer = self.new(outer_name, pNext=ctypes.addressof(inner))
        self.call(command, self.physical_device, *arguments, byref(outer))
        return inner

    def providers(self):
        """The element of each version and extension that is advertised, by name."""
        names = self.instance_extensions + self.device_extensions
        result = {
            e.get("name"): e for e in self.registry.findall("extensions/extension") if e.get("name") in names
        }
        for version in filter(is_vulkan, self.registry.findall("feature")):
            if int(version.get("number").split(".")[1]) <= self.minor_version:
                result[version.get("name")] = version
        return result
