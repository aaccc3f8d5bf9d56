// Enables VK_QCOM_tile_shading and records its commands.
#include "common/tile_shading.h"

struct ex_app *ex_open_for_tile_shading(const struct ex_settings *settings, bool on_tile)
{
    if (!on_tile)
        return ex_open(settings, &(struct ex_needs){.target_usage = VK_IMAGE_USAGE_STORAGE_BIT});

    VkPhysicalDeviceTileShadingFeaturesQCOM tile_shading = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TILE_SHADING_FEATURES_QCOM,
        .tileShading = VK_TRUE,
        .tileShadingColorAttachments = VK_TRUE,
        .tileShadingPerTileDispatch = VK_TRUE,
        .tileShadingDispatchTile = VK_TRUE,
    };
    struct ex_local_read_features features;
    struct ex_needs needs = ex_need_local_read(&features, &tile_shading);
    needs.extensions[1] = VK_QCOM_TILE_SHADING_EXTENSION_NAME;
    needs.extensions[2] = VK_QCOM_TILE_PROPERTIES_EXTENSION_NAME;
    needs.target_usage = VK_IMAGE_USAGE_STORAGE_BIT;
    return ex_open(settings, &needs);
}

void ex_begin_tile_pass(const struct ex_app *app, const struct ex_pass *pass)
{
    VkRenderPassTileShadingCreateInfoQCOM tile_shading = {
        .sType = VK_STRUCTURE_TYPE_RENDER_PASS_TILE_SHADING_CREATE_INFO_QCOM,
        .flags = VK_TILE_SHADING_RENDER_PASS_ENABLE_BIT_QCOM,
    };
    ex_begin_rendering(app, pass, &tile_shading);
}

void ex_begin_per_tile(const struct ex_app *app)
{
    VkPerTileBeginInfoQCOM info = {.sType = VK_STRUCTURE_TYPE_PER_TILE_BEGIN_INFO_QCOM};
    EX_FUNCTION(app, vkCmdBeginPerTileExecutionQCOM)(app->commands, &info);
    // Only in per-tile execution may a barrier inside a pass name the compute stage.
    ex_barrier_by_region(app, VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT,
                         VK_ACCESS_2_SHADER_TILE_ATTACHMENT_READ_BIT_QCOM |
                             VK_ACCESS_2_SHADER_TILE_ATTACHMENT_WRITE_BIT_QCOM);
}

void ex_end_per_tile(const struct ex_app *app)
{
    VkPerTileEndInfoQCOM info = {.sType = VK_STRUCTURE_TYPE_PER_TILE_END_INFO_QCOM};
    EX_FUNCTION(app, vkCmdEndPerTileExecutionQCOM)(app->commands, &info);
}
