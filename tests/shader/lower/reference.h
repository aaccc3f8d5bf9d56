/* The specification's formulas for sampling, one lane at a time and in double precision. */
#pragma once

#include "harness.h"

/* A texture, a sampler, and an operation on them. */
struct sampling_case {
    struct test_image_description view;
    struct test_image image;
    VkSamplerCreateInfo sampler_info;
    struct tp_sampler_description sampler_description;
    struct tp_sampler sampler;
    struct image_request request;
};

/* False where the result hangs on a rounding that the specification leaves open, or on a cube's corner. */
bool reference_sample(const struct sampling_case *sampling, const struct job *job, uint32_t lane,
                      double result[4]);
