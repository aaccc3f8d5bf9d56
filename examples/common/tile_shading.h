// What the examples of VK_QCOM_tile_shading share.
#pragma once

#include "common/pass.h"

// Opens a device for tile shading if `on_tile`, and a plain one otherwise. Shaders may use the target as a
// storage image.
struct ex_app *ex_open_for_tile_shading(const struct ex_settings *settings, bool on_tile);
// Begins dynamic rendering with tile shading enabled.
void ex_begin_tile_pass(const struct ex_app *app, const struct ex_pass *pass);
// The dispatches in between run once on each tile, after the draws so far, and see its attachments.
void ex_begin_per_tile(const struct ex_app *app);
void ex_end_per_tile(const struct ex_app *app);
