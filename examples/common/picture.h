// Reads pictures back and saves them as PNG files.
#pragma once

#include "common/resources.h"

struct ex_buffer ex_create_pixel_buffer(struct ex_app *app, VkExtent2D size);
// Records a copy of an RGBA8 image, in its resting layout, to a buffer.
void ex_copy_to_buffer(const struct ex_app *app, const struct ex_image *image,
                       const struct ex_buffer *buffer);
// Saves an RGBA8 image without its alpha.
void ex_save_image(struct ex_app *app, const struct ex_image *image, const char *path);

// For these two, the example must ask for a target that can be a transfer's destination.
void ex_show_pixels(struct ex_app *app, const struct ex_buffer *pixels);
// Fills the target with a grid of numbers, from black at the least to white at the greatest.
void ex_show_numbers(struct ex_app *app, const float *numbers, VkExtent2D grid);
