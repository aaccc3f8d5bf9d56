/* A picture as a PNG file. */
#pragma once

#include "util/macros.h"

struct tp_picture {
    uint32_t width_px;
    uint32_t height_px;
    uint8_t *rgb; /* Three bytes a pixel, as a screen would show them, with no gap between rows. */
};

/* Returns false after a message. */
bool tp_picture_save(const struct tp_picture *picture, const char *path);
