/* SPIR-V from a file, for test programs that are given their shaders. */
#pragma once

#include "common/pipeline.h"

#include <stdio.h>
#include <stdlib.h>

static inline struct ex_shader read_shader_file(const char *path)
{
    const size_t capacity_B = 4 << 20;
    FILE *file = fopen(path, "rb");
    if (!file)
        ex_fail("cannot open %s", path);
    uint32_t *words = ex_allocate(1, capacity_B);
    size_t size_B = fread(words, 1, capacity_B, file);
    (void)fclose(file);
    return (struct ex_shader){words, size_B};
}

static inline void free_shader_file(struct ex_shader shader)
{
    free((void *)shader.words);
}
