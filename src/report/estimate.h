/* Three closed-form comparisons of immediate mode with tiling. They need no trace, and know no cache but a
 * rate. */
#pragma once

#include "report/report.h"

enum tp_formula {
    TP_FORMULA_WORKED,       /* Clears are written out, and geometry is vertices and list entries. */
    TP_FORMULA_LESSON,       /* No clears, and a fixed size for each binned triangle. */
    TP_FORMULA_DISCRIMINANT, /* Several passes, multisampling and a cache's hit rate. */
    TP_FORMULA_COUNT,
};

struct tp_workload {
    double pixels;
    double overdraw;
    double color_B;
    double depth_B;

    double triangles;
    double vertices_per_triangle; /* These four are the worked model's. */
    double vertex_B;
    double tiles_per_triangle;
    double entry_B;
    double triangle_B; /* The lesson's. */

    double passes; /* These are the discriminant's. */
    double samples;
    double hit_rate;
    double geometry_B; /* Of each pass. */
};

/* For one frame. */
struct tp_estimate {
    double immediate_B;
    double tiled_pixels_B;
    double tiled_geometry_B;
    /* Where both move the same: in triangles, or with the discriminant in bytes a pass. Below 0, nowhere. */
    double crossover;
};

struct tp_estimate tp_estimate(enum tp_formula formula, const struct tp_workload *workload);
/* The bytes of geometry a pass beyond the crossover: below 0, tiling moves less. */
double tp_discriminant_B(const struct tp_workload *workload);

/*
 * The discriminant's inputs as a frame measures them: geometry from a GPU that bins, and overdraw and hit
 * rate from the report's first in immediate mode, or else from the same GPU. False when the GPU binned
 * nothing.
 */
bool tp_measure_workload(const struct tp_report *report, const struct tp_report_frame *frame, size_t gpu,
                         struct tp_workload *workload);
