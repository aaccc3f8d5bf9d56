// Shows the target image in an X window.
#pragma once

#include "common/app.h"

struct ex_window *ex_open_window(const struct ex_app *app);
void ex_close_window(const struct ex_app *app);
// False once the user has closed the window or pressed Escape.
bool ex_window_is_open(struct ex_window *window);
// Submits the frame's commands with a copy of the target to the window.
void ex_present(struct ex_app *app);
