// Reads an example's command line.
#include "common/options.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAXIMUM_SIDE_PX = 4096,
    MAXIMUM_FRAMES = 1000000,
    EXIT_MISUSE = 2,
    HELP_COLUMN = 42
};

static _Noreturn void refuse(const char *program, const char *option, const char *problem)
{
    fprintf(stderr, "%s: %s %s; see --help\n", program, option, problem);
    exit(EXIT_MISUSE);
}

// Returns what follows the number, or null when there is no number in range.
static const char *read_number(const char *text, uint32_t minimum, uint32_t maximum, uint32_t *value)
{
    if (!isdigit((unsigned char)text[0]))
        return NULL;
    char *end = NULL;
    unsigned long number = strtoul(text, &end, 10);
    if (number < minimum || number > maximum)
        return NULL;
    *value = (uint32_t)number;
    return end;
}

static bool read_size(const char *text, VkExtent2D *size)
{
    text = read_number(text, 1, MAXIMUM_SIDE_PX, &size->width);
    if (!text || tolower((unsigned char)*text) != 'x')
        return false;
    text = read_number(text + 1, 1, MAXIMUM_SIDE_PX, &size->height);
    return text && !*text;
}

static bool read_choice(const char *text, const char *choices, uint32_t *value)
{
    for (uint32_t index = 0; *choices; index++) {
        size_t length = strcspn(choices, "|");
        if (length == strlen(text) && !strncmp(text, choices, length)) {
            *value = index;
            return true;
        }
        choices += length + (choices[length] == '|');
    }
    return false;
}

static bool read_value(const char *text, const struct ex_option *option)
{
    if (option->choices)
        return read_choice(text, option->choices, option->value);
    const char *end = read_number(text, option->minimum, option->maximum, option->value);
    return end && !*end;
}

static const struct ex_option *find_option(const struct ex_option *options, const char *name)
{
    for (; options && options->name; options++) {
        if (!strcmp(options->name, name))
            return options;
    }
    return NULL;
}

static void print_options(const struct ex_option *options)
{
    for (; options && options->name; options++) {
        int width = printf("  %s", options->name);
        if (options->choices)
            width += printf(" %s", options->choices);
        else if (options->maximum)
            width += printf(" %u..%u", options->minimum, options->maximum);
        printf("%*s %s\n", width < HELP_COLUMN ? HELP_COLUMN - width : 0, "", options->help);
    }
}

static _Noreturn void print_help(const struct ex_program *program, const struct ex_settings *settings,
                                 const struct ex_option *shared)
{
    printf("usage: %s [OPTION]...\n%s\n\n", settings->name, program->summary);
    print_options(program->options);
    printf("%-*s the picture's size, up to %d a side (%ux%u)\n", HELP_COLUMN, "  --size WIDTHxHEIGHT",
           MAXIMUM_SIDE_PX, settings->size.width, settings->size.height);
    printf("%-*s save the last frame\n", HELP_COLUMN, "  --output FILE.png");
    print_options(shared);
    exit(EXIT_SUCCESS);
}

struct ex_settings ex_parse_options(const struct ex_program *program, int argc, char **argv)
{
    const char *slash = strrchr(argv[0], '/');
    struct ex_settings settings = {
        .name = slash ? slash + 1 : argv[0],
        .size = program->size.width ? program->size : (VkExtent2D){1920, 1080},
    };
    const struct ex_option shared[] = {
        {"--frames", "frames to draw (1, or until the window closes)", &settings.frame_count, .minimum = 1,
         .maximum = MAXIMUM_FRAMES},
        {"--window", "show the frames in an X window", &settings.window},
        {"--times", "print each frame's time", &settings.print_times},
        {0},
    };

    for (int index = 1; index < argc; index++) {
        const char *name = argv[index];
        if (!strcmp(name, "--help"))
            print_help(program, &settings, shared);
        bool is_size = !strcmp(name, "--size");
        bool is_output = !strcmp(name, "--output");
        const struct ex_option *option = find_option(program->options, name);
        if (!option)
            option = find_option(shared, name);
        if (!option && !is_size && !is_output)
            refuse(settings.name, name, "is not an option");
        if (option && !option->choices && !option->maximum) {
            *option->value = 1;
            continue;
        }

        if (++index == argc)
            refuse(settings.name, name, "needs a value");
        if (is_output)
            settings.output_path = argv[index];
        else if (is_size ? !read_size(argv[index], &settings.size) : !read_value(argv[index], option))
            refuse(settings.name, name, "does not take that value");
    }
    if (!settings.frame_count && !settings.window)
        settings.frame_count = 1;
    return settings;
}
