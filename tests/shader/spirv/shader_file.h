/* SPIR-V from a file, for test programs that are given their shaders. */
#pragma once

#include "common/pipeline.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

static inline struct ex_shader read_shader_file(const char *path)
{
    FILE *file = fopen(path, "rb");
    struct stat status;
    if (!file || fstat(fileno(file), &status) != 0)
        ex_fail("cannot open %s", path);
    uint32_t *words = ex_allocate(1, (size_t)status.st_size);
    size_t size_B = fread(words, 1, (size_t)status.st_size, file);
    (void)fclose(file);
    return (struct ex_shader){words, size_B};
}

static inline void free_shader_file(struct ex_shader shader)
{
    free((void *)shader.words);
}
