// Forward shading of a field of objects. Its options make most of the benchmark's scenes.
#include "common/field.h"
#include "common/texture.h"
#include "foliage.frag.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    LEAF_MAP_SIDE_PX = 256
};

enum msaa {
    NO_MSAA,
    RESOLVE_IN_PASS,
    RESOLVE_BY_COMMAND
};

struct attachments {
    struct ex_image depth;
    struct ex_image samples; // with MSAA
};

// Alpha-tested cards, one beside each object.
struct foliage {
    struct ex_mesh card;
    struct ex_object *cards;
    struct ex_pipeline pipeline;
};

static struct foliage create_foliage(struct ex_app *app, const struct ex_field *field,
                                     const struct ex_pass *pass)
{
    struct foliage foliage = {
        .card = ex_create_mesh(app, &(struct ex_mesh_info){ex_square, 1, 1}),
        .cards = ex_allocate(field->object_count, sizeof *foliage.cards),
    };
    uint32_t random = 2;
    for (uint32_t index = 0; index < field->object_count; index++) {
        struct ex_vec4 position = field->objects[index].position;
        position.y += 0.7F * position.w;
        position.z += position.w;
        struct ex_vec3 axis = {ex_random(&random, -0.4F, 0.4F), 0.2F, 1};
        foliage.cards[index] =
            (struct ex_object){position, ex_rotation(axis, ex_random(&random, 0, 2 * EX_PI)), {1, 1, 1, 1}};
    }

    struct ex_image leaves =
        ex_create_texture(app, ex_leaves_color, (VkExtent2D){LEAF_MAP_SIDE_PX, LEAF_MAP_SIDE_PX}, true);
    struct ex_bindings bindings = ex_field_bindings(app, field, &leaves, NULL, 0);
    struct ex_pipeline_info info = ex_field_pipeline(field, pass, EX_SHADER(foliage_frag));
    info.bindings = &bindings;
    info.cull = VK_CULL_MODE_NONE;
    foliage.pipeline = ex_create_pipeline(app, &info);
    return foliage;
}

// The camera looks along -z.
static int nearest_first(const void *left, const void *right)
{
    float left_z = ((const struct ex_object *)left)->position.z;
    float right_z = ((const struct ex_object *)right)->position.z;
    return (left_z < right_z) - (left_z > right_z);
}

static struct ex_pass create_pass(struct ex_app *app, enum msaa msaa, struct attachments *images)
{
    const VkImageUsageFlags transient = VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT;
    VkSampleCountFlagBits count = msaa == NO_MSAA ? VK_SAMPLE_COUNT_1_BIT : VK_SAMPLE_COUNT_4_BIT;
    images->depth = ex_create_attachment(app, VK_FORMAT_D32_SFLOAT, count, transient);
    struct ex_pass_info info = {
        .label = "forward",
        .attachments = {{&app->target, EX_CLEAR, EX_STORE}, {&images->depth, EX_CLEAR, EX_DISCARD}},
    };
    if (msaa == RESOLVE_IN_PASS) {
        // The samples live and die on the tile; only their average is written out.
        images->samples = ex_create_attachment(app, app->target.format, count, transient);
        info.attachments[0] = (struct ex_attachment){&images->samples, EX_CLEAR, EX_DISCARD};
        info.attachments[2] = (struct ex_attachment){&app->target, EX_DONT_LOAD, EX_STORE};
        info.subpasses[0] = (struct ex_subpass){.outputs = EX_BIT(0) | EX_BIT(1), .resolves = EX_BIT(2)};
    } else if (msaa == RESOLVE_BY_COMMAND) {
        images->samples =
            ex_create_attachment(app, app->target.format, count, VK_IMAGE_USAGE_TRANSFER_SRC_BIT);
        info.attachments[0].image = &images->samples;
    }
    return ex_create_pass(app, &info);
}

static void print_commitment(const struct ex_app *app, const char *name, const struct ex_image *image)
{
    if (!image->lazily_allocated)
        return;
    VkDeviceSize size_B = 0;
    vkGetDeviceMemoryCommitment(app->device, image->memory, &size_B);
    printf("committed for %s: %" PRIu64 " B\n", name, size_B);
}

int main(int argc, char **argv)
{
    struct ex_field_info field_info = {0};
    uint32_t sorted = 0;
    uint32_t with_foliage = 0;
    uint32_t msaa = NO_MSAA;
    const struct ex_option options[] = {
        {"--objects", "objects, each one draw (600)", &field_info.object_count, .minimum = 1,
         .maximum = 200000},
        {"--detail", "an object has 2 x N x N triangles (16)", &field_info.detail, .minimum = 3,
         .maximum = 500},
        {"--sorted", "draw front to back, not in no order", &sorted},
        {"--foliage", "add alpha-tested leaves", &with_foliage},
        {"--msaa", "4 samples, resolved in the pass or by a command (none)", &msaa, "none|pass|command"},
        {0},
    };
    struct ex_program program = {"Draws objects with three trilinear maps under four GGX lights.",
                                 .options = options};
    struct ex_settings settings = ex_parse_options(&program, argc, argv);
    struct ex_app *app =
        ex_open(&settings, &(struct ex_needs){.target_usage = VK_IMAGE_USAGE_TRANSFER_DST_BIT});

    struct attachments images = {0};
    struct ex_pass pass = create_pass(app, msaa, &images);
    struct ex_field *field = ex_create_field(app, &field_info);
    if (sorted)
        qsort(field->objects, field->object_count, sizeof *field->objects, nearest_first);
    struct ex_pipeline_info pipeline_info = ex_field_pipeline(field, &pass, ex_lit_shader());
    struct ex_pipeline pipeline = ex_create_pipeline(app, &pipeline_info);
    struct foliage foliage = with_foliage ? create_foliage(app, field, &pass) : (struct foliage){0};

    while (ex_begin_frame(app)) {
        ex_move_view(app, &field->view);
        ex_begin_pass(app, &pass);
        ex_draw_field(app, field, &pipeline);
        if (with_foliage)
            ex_draw_objects(app, &foliage.pipeline, &foliage.card, foliage.cards, field->object_count);
        ex_end_pass(app);
        if (msaa == RESOLVE_BY_COMMAND)
            ex_resolve(app, &images.samples, &app->target);
        ex_end_frame(app);
    }
    print_commitment(app, "depth", &images.depth);
    print_commitment(app, "samples", &images.samples);
    free(foliage.cards);
    ex_destroy_field(field);
    ex_close(app);
    return 0;
}
