// Objects that each have a pipeline of their own: the first frame is nearly all compiling.
#include "banded.frag.h"
#include "common/field.h"

#include <stdlib.h>

enum {
    MAP_SIDE_PX = 32
};

int main(int argc, char **argv)
{
    struct ex_field_info field_info = {.object_count = 200, .detail = 8, .map_side_px = MAP_SIDE_PX};
    const struct ex_option options[] = {
        {"--count", "objects, each with its own pipeline (200)", &field_info.object_count, .minimum = 1,
         .maximum = 5000},
        {0},
    };
    struct ex_program program = {"Draws lit objects, each with a fragment shader of its own.",
                                 .options = options};
    struct ex_settings settings = ex_parse_options(&program, argc, argv);
    struct ex_app *app = ex_open(&settings, NULL);

    struct ex_image depth = ex_create_attachment(app, VK_FORMAT_D32_SFLOAT, VK_SAMPLE_COUNT_1_BIT,
                                                 VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT);
    struct ex_pass pass = ex_create_pass(
        app, &(struct ex_pass_info){"materials",
                                    {{&app->target, EX_CLEAR, EX_STORE}, {&depth, EX_CLEAR, EX_DISCARD}}});
    struct ex_field *field = ex_create_field(app, &field_info);

    struct ex_pipeline *pipelines = ex_allocate(field->object_count, sizeof *pipelines);
    for (uint32_t index = 0; index < field->object_count; index++) {
        struct ex_pipeline_info info = ex_field_pipeline(field, &pass, EX_SHADER(banded_frag));
        info.specialization = &(VkSpecializationInfo){1, &(VkSpecializationMapEntry){.size = sizeof index},
                                                      sizeof index, &index};
        pipelines[index] = ex_create_pipeline(app, &info);
    }

    while (ex_begin_frame(app)) {
        ex_move_view(app, &field->view);
        ex_begin_pass(app, &pass);
        for (uint32_t index = 0; index < field->object_count; index++)
            ex_draw_objects(app, &pipelines[index], &field->mesh, &field->objects[index], 1);
        ex_end_pass(app);
        ex_end_frame(app);
    }
    free(pipelines);
    ex_destroy_field(field);
    ex_close(app);
    return 0;
}
