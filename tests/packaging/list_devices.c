/* Prints the name of each Vulkan device, in the order that a program gets them. */
#include <stdio.h>
#include <stdlib.h>
#include <vulkan/vulkan_core.h>

#define MAX_DEVICES 8

int main(void)
{
    VkInstance instance;
    if (vkCreateInstance(&(VkInstanceCreateInfo){VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO}, NULL, &instance) !=
        VK_SUCCESS)
        return EXIT_FAILURE;
    VkPhysicalDevice devices[MAX_DEVICES];
    uint32_t count = MAX_DEVICES;
    VkResult result = vkEnumeratePhysicalDevices(instance, &count, devices);
    for (uint32_t index = 0; result == VK_SUCCESS && index < count; index++) {
        VkPhysicalDeviceProperties properties;
        vkGetPhysicalDeviceProperties(devices[index], &properties);
        puts(properties.deviceName);
    }
    vkDestroyInstance(instance, NULL);
    return result == VK_SUCCESS ? EXIT_SUCCESS : EXIT_FAILURE;
}
