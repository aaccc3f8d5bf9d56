/* The choice, for each hardware pass, between binning and drawing straight to memory. */
#pragma once

#include "model/tiles/plan.h"

struct tp_mode_choice {
    enum tp_mode mode;
    const char *reason;
};

/* `fits` says whether a tile can hold the attachments. */
struct tp_mode_choice tp_choose_mode(const struct tp_replay *replay, const struct tp_plan *plan, bool fits);
