// Draws a shadow map: depth alone, with no fragment shader. A small second pass shows it.
#include "caster.vert.h"
#include "common/field.h"
#include "show_depth.frag.h"

int main(int argc, char **argv)
{
    uint32_t side_px = 2048;
    struct ex_field_info field_info = {.detail = 29};
    const struct ex_option options[] = {
        {"--map", "the shadow map's side (2048)", &side_px, .minimum = 16, .maximum = 4096},
        {"--detail", "each of 600 objects has 2 x N x N triangles (29)", &field_info.detail, .minimum = 3,
         .maximum = 500},
        {0},
    };
    struct ex_program program = {"Draws a million triangles into a shadow map.", {512, 512}, options};
    struct ex_settings settings = ex_parse_options(&program, argc, argv);
    struct ex_app *app = ex_open(&settings, NULL);
    struct ex_field *field = ex_create_field(app, &field_info);

    struct ex_image_info map_info = {
        .format = VK_FORMAT_D32_SFLOAT,
        .usage = VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT | VK_IMAGE_USAGE_SAMPLED_BIT,
        .size = {side_px, side_px},
    };
    struct ex_image map = ex_create_image(app, &map_info);
    struct ex_pass map_pass =
        ex_create_pass(app, &(struct ex_pass_info){"shadow map", {{&map, EX_CLEAR, EX_STORE}}});
    struct ex_pipeline_info caster_info = ex_field_pipeline(field, &map_pass, (struct ex_shader){0});
    caster_info.vertex = EX_SHADER(caster_vert);
    struct ex_pipeline caster = ex_create_pipeline(app, &caster_info);

    struct ex_pass show_pass =
        ex_create_pass(app, &(struct ex_pass_info){"show", {{&app->target, EX_DONT_LOAD, EX_STORE}}});
    struct ex_bindings bindings = ex_field_bindings(app, field, &map, NULL, 0);
    struct ex_pipeline_info show_info = {
        .fragment = EX_SHADER(show_depth_frag), .bindings = &bindings, .pass = &show_pass};
    struct ex_pipeline show = ex_create_pipeline(app, &show_info);

    while (ex_begin_frame(app)) {
        ex_move_view(app, &field->view);
        ex_begin_pass(app, &map_pass);
        ex_draw_field(app, field, &caster);
        ex_end_pass(app);
        ex_begin_pass(app, &show_pass);
        ex_draw_screen(app, &show);
        ex_end_pass(app);
        ex_end_frame(app);
    }
    ex_destroy_field(field);
    ex_close(app);
    return 0;
}
