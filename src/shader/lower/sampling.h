/* The steps of sampling, in the order of the specification's chapter on textures. */
#pragma once

#include "shader/lower/image.h"

#define TP_SUBTEXELS (1u << TP_SUBTEXEL_BITS)
#define TP_MAX_FOOTPRINT_TEXELS 8

/* Where to sample; for a cube, on its face. */
struct tp_sample_point {
    uint32_t axis_count;
    tp_value coordinates[3];
    tp_value layer;   /* I32, in range; NULL when there are no layers. For a cube, that of its first face. */
    tp_value face;    /* NULL except for a cube. */
    bool linear;      /* It takes two texels along each axis. */
    tp_value nearest; /* The lanes of a linear sample that give one texel all the weight; may be NULL. */
    tp_value condition; /* The lanes whose sample counts, for recording; may be NULL. */
};

/* How the coordinates change from a pixel to the next, in x and in y. */
struct tp_gradients {
    tp_value along[2][3];
};

/* In fixed point. */
struct tp_lod {
    tp_value unclamped;
    tp_value lowest; /* The limits of the sampler and the operation. */
    tp_value highest;
    /* For anisotropic filtering; else NULL. */
    tp_value tap_count; /* F32 */
    tp_value major_axis[2];
};

struct tp_levels {
    struct tp_level_choice first;
    tp_value position; /* Its low TP_SUBTEXEL_BITS are the next level's weight. NULL for one level. */
};

/* The texels along one axis. */
struct tp_axis {
    tp_value indices[2]; /* Wrapped, and so inside the image. */
    tp_value outside[2]; /* The border takes its place, or on a seamless cube another face; may be NULL. */
    tp_value position;   /* Its low TP_SUBTEXEL_BITS are the second texel's weight. NULL for one texel. */
    bool may_jump;       /* The second index may be other than the first, or the one after it. */
    tp_value is_last; /* If given, the second index is the next, except here, where it is 0 if it may jump and
                         else the same. */
};

/* The texels of one level: 1 << axis_count of them, with x varying fastest. */
struct tp_footprint {
    uint32_t axis_count; /* Zero for one texel. */
    tp_value positions[3];
    tp_value is_border[TP_MAX_FOOTPRINT_TEXELS]; /* May be NULL. */
    tp_value words[TP_MAX_FOOTPRINT_TEXELS][4];
};

/* cube.c. Turns a direction, and its gradients if they are given, into those on a face. */
void tp_project_to_face(struct tp_builder *builder, struct tp_sample_point *point,
                        struct tp_gradients *gradients);

struct tp_face_texel {
    tp_value x;
    tp_value y;
    tp_value face;
};
/* Moves a texel of a face's edge, where it stands for one beyond that edge, to the neighbouring face. */
void tp_cross_cube_edge(struct tp_builder *builder, struct tp_face_texel *texel, tp_value outside_x,
                        tp_value outside_y, uint32_t corner, tp_value last);

/* lod.c. False when the operation has a level of its own. */
bool tp_find_gradients(const struct tp_image_access *access, struct tp_gradients *gradients);
/* `gradients` is NULL when there are none. */
struct tp_lod tp_find_lod(const struct tp_image_access *access, const struct tp_gradients *gradients);
tp_value tp_magnifies(struct tp_builder *builder, const struct tp_lod *lod);
struct tp_levels tp_levels_of_lod(const struct tp_image_access *access, const struct tp_lod *lod);
/* What a query gives: the level, and the level of detail before any clamp. */
void tp_describe_lod(const struct tp_image_access *access, const struct tp_lod *lod, tp_value results[2]);
bool tp_blends_levels(const struct tp_image_access *access);
bool tp_is_anisotropic(const struct tp_image_access *access);

/* wrap.c */
bool tp_is_seamless(const struct tp_image_access *access);
void tp_find_axes(const struct tp_image_access *access, const struct tp_sample_point *point,
                  struct tp_level_choice level, struct tp_axis axes[3]);

/* footprint.c */
void tp_record_axes(const struct tp_image_access *access, const struct tp_sample_point *point,
                    struct tp_level_choice level, const struct tp_axis axes[3]);
void tp_load_footprint(const struct tp_image_access *access, const struct tp_sample_point *point,
                       struct tp_level_choice level, const struct tp_axis axes[3],
                       struct tp_footprint *footprint);

/* The same, for a linear sample of a first 2D level. It takes half the loads where pixels and texels are one
 * to one. */
void tp_load_picture_footprint(const struct tp_image_access *access, const struct tp_sample_point *point,
                               const struct tp_axis axes[3], struct tp_footprint *footprint);

/* filter.c. One texel, with the border and the depth comparison applied. */
void tp_footprint_texel(const struct tp_image_access *access, const struct tp_footprint *footprint,
                        uint32_t texel, tp_value channels[4]);
void tp_filter(const struct tp_image_access *access, const struct tp_footprint *footprint,
               tp_value channels[4]);
/* Blends, or reduces, `second` into `first`, by the weight in the low TP_SUBTEXEL_BITS of `position`. */
void tp_blend_channels(const struct tp_image_access *access, tp_value position, tp_value first[4],
                       const tp_value second[4]);
/* Whether the low TP_SUBTEXEL_BITS are not all zero. */
tp_value tp_has_fraction(struct tp_builder *builder, tp_value position);
/* Whether any of the positions, which end at a NULL, has a fraction. */
tp_value tp_is_between_texels(struct tp_builder *builder, const tp_value positions[3]);

/* filter_bytes.c. The even bytes of a texel, and the odd ones, as pairs of 16-bit sums. */
struct tp_byte_sums {
    tp_value halves[2];
};

bool tp_filters_bytes(const struct tp_image_access *access);
/* The weight, as tp_add_filtered_bytes takes it, of the low TP_SUBTEXEL_BITS. Its complement is the rest. */
tp_value tp_byte_filter_weight(struct tp_builder *builder, tp_value position);
struct tp_byte_sums tp_empty_byte_sums(struct tp_builder *builder);
/* A NULL weight is all of it. */
void tp_add_filtered_bytes(struct tp_builder *builder, const struct tp_footprint *footprint, tp_value weight,
                           struct tp_byte_sums *sums);
void tp_byte_sums_to_channels(const struct tp_image_access *access, const struct tp_byte_sums *sums,
                              tp_value channels[4]);
