/* Compiles only with Khronos headers that are new enough. The set-up and Meson both ask it. */
#include <spirv/unified1/spirv.h>
#include <vulkan/vulkan_core.h>

/* NOLINTNEXTLINE(misc-redundant-expression): the sides are the same with exactly that release. */
_Static_assert(VK_HEADER_VERSION_COMPLETE >= VK_MAKE_API_VERSION(0, 1, 4, 341),
               "The Vulkan headers are too old");
_Static_assert(SpvCapabilityTileShadingQCOM > 0, "The SPIR-V headers are too old");
