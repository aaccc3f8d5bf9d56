// The command line that every example shares, and the options that each adds to it.
#pragma once

#include <stdint.h>
#include <vulkan/vulkan.h>

// With `choices` ("a|b|c") the value is the index of the word given. With `maximum` it is a whole number.
// With neither, the option is a switch that sets the value to 1.
struct ex_option {
    const char *name;
    const char *help;
    uint32_t *value;
    const char *choices;
    uint32_t minimum, maximum;
};

struct ex_program {
    const char *summary;
    VkExtent2D size;                 // zero for 1920x1080
    const struct ex_option *options; // ends with an empty entry; may be null
};

struct ex_settings {
    const char *name;
    VkExtent2D size;
    uint32_t frame_count; // zero: until the window closes
    const char *output_path;
    uint32_t window;
    uint32_t print_times;
};

// Exits after --help, and with status 2 and a message on misuse.
struct ex_settings ex_parse_options(const struct ex_program *program, int argc, char **argv);
