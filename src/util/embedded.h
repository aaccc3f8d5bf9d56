/* Text files that the build puts into the program. embed.py writes NAMEs[] and NAME_count. */
#pragma once

#include "util/macros.h"

struct tp_embedded_file {
    const char *name; /* Without its folder and its ending. */
    const char *text;
};
