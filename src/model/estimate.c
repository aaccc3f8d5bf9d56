/* Three closed-form comparisons of immediate mode with tiling. */
#include "model/estimate.h"

/* Each fragment reads and writes depth, and writes colour. */
static double fragments_B(const struct tp_workload *load)
{
    return load->pixels * load->overdraw * (2 * load->depth_B + load->color_B);
}

/* Geometry is written once and read once. */
static struct tp_estimate compare(double immediate_B, double tiled_pixels_B, double amount, double unit_B)
{
    return (struct tp_estimate){
        .immediate_B = immediate_B,
        .tiled_pixels_B = tiled_pixels_B,
        .tiled_geometry_B = 2 * amount * unit_B,
        .crossover = (immediate_B - tiled_pixels_B) / (2 * unit_B),
    };
}

struct tp_estimate tp_estimate(enum tp_formula formula, const struct tp_workload *load)
{
    const double store_B = load->pixels * load->color_B;
    if (formula == TP_FORMULA_LESSON)
        return compare(fragments_B(load), store_B, load->triangles, load->triangle_B);
    if (formula == TP_FORMULA_WORKED) {
        const double clears_B = load->pixels * (load->color_B + load->depth_B);
        const double triangle_B =
            load->vertices_per_triangle * load->vertex_B + load->tiles_per_triangle * load->entry_B;
        return compare(clears_B + fragments_B(load), store_B, load->triangles, triangle_B);
    }
    /* Between two passes, every sample of colour is stored and loaded again. */
    return compare(load->passes * load->samples * fragments_B(load) * (1 - load->hit_rate),
                   store_B * (1 + 2 * load->samples * (load->passes - 1)), load->geometry_B, load->passes);
}

double tp_discriminant_B(const struct tp_workload *workload)
{
    return workload->geometry_B - tp_estimate(TP_FORMULA_DISCRIMINANT, workload).crossover;
}
