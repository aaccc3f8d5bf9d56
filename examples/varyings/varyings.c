// Arm's published experiment on 16-bit varyings, with balls of as many vertices in place of its teapots.
#include "ball_16.vert.h"
#include "ball_32.vert.h"
#include "common/mesh.h"
#include "common/pipeline.h"
#include "paint_16.frag.h"
#include "paint_32.frag.h"

enum {
    BALL_COLUMNS = 17,
    BALL_ROWS = 9
};

// The push constants of ball.glsl.
struct grid {
    uint32_t count[2];
    float angle;
};

int main(int argc, char **argv)
{
    uint32_t narrow = 0;
    uint32_t detail = 68;
    const struct ex_option options[] = {
        {"--bits", "the size of each component of the varyings (32)", &narrow, "32|16"},
        {"--detail", "a ball has about 2 x N x N triangles (68)", &detail, NULL, 3, 1000},
        {0},
    };
    struct ex_program program = {
        "Draws 153 untextured balls with three varyings of three components.", {1480, 720}, options};
    struct ex_settings settings = ex_parse_options(&program, argc, argv);
    VkPhysicalDeviceShaderFloat16Int8Features arithmetic = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_FLOAT16_INT8_FEATURES,
        .shaderFloat16 = narrow,
    };
    VkPhysicalDevice16BitStorageFeatures storage = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_16BIT_STORAGE_FEATURES,
        .pNext = &arithmetic,
        .storageInputOutput16 = narrow,
    };
    struct ex_app *app =
        ex_open(&settings, &(struct ex_needs){.version = VK_API_VERSION_1_2, .feature_chain = &storage});

    struct ex_image depth = ex_create_attachment(app, VK_FORMAT_D32_SFLOAT, VK_SAMPLE_COUNT_1_BIT,
                                                 VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT);
    struct ex_pass pass = ex_create_pass(
        app, &(struct ex_pass_info){"balls",
                                    {{&app->target, EX_CLEAR, EX_STORE}, {&depth, EX_CLEAR, EX_DISCARD}}});
    struct ex_mesh mesh = ex_create_mesh(app, &(struct ex_mesh_info){ex_sphere, detail, detail - 1});
    struct ex_bindings bindings = ex_create_bindings(app, NULL, 0);
    struct ex_pipeline_info info = {
        .vertex = narrow ? EX_SHADER(ball_16_vert) : EX_SHADER(ball_32_vert),
        .fragment = narrow ? EX_SHADER(paint_16_frag) : EX_SHADER(paint_32_frag),
        .bindings = &bindings,
        .pass = &pass,
        .mesh_input = true,
        .cull = VK_CULL_MODE_BACK_BIT,
        .depth = EX_DEPTH_WRITE,
    };
    struct ex_pipeline pipeline = ex_create_pipeline(app, &info);

    while (ex_begin_frame(app)) {
        struct grid grid = {{BALL_COLUMNS, BALL_ROWS}, app->time_s};
        ex_begin_pass(app, &pass);
        ex_bind(app, &pipeline);
        ex_push(app, &pipeline, &grid, sizeof grid);
        ex_bind_mesh(app, &mesh);
        vkCmdDrawIndexed(app->commands, mesh.index_count, BALL_COLUMNS * BALL_ROWS, 0, 0, 0);
        ex_end_pass(app);
        ex_end_frame(app);
    }
    ex_close(app);
    return 0;
}
