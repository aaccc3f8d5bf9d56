/* What many scenes have in common. */
#include "scenes.h"

const struct image *create_color(struct rig *rig, VkImageUsageFlags usage)
{
    return rig_image(rig, "offscreen", (struct image_info){.usage = usage});
}

VkFormat depth_format(const struct rig *rig)
{
    return rig->style.stencil ? VK_FORMAT_D24_UNORM_S8_UINT : VK_FORMAT_D32_SFLOAT;
}

const struct image *create_depth(struct rig *rig, VkImageUsageFlags usage)
{
    return rig_image(rig, "depth", (struct image_info){depth_format(rig), usage});
}

const struct image *create_samples(struct rig *rig, VkFormat format, VkImageUsageFlags usage)
{
    return rig_image(rig, format == VK_FORMAT_UNDEFINED ? "samples" : "depth",
                     (struct image_info){format, usage, VK_SAMPLE_COUNT_4_BIT});
}

struct pass to_target(const struct rig *rig, const char *label, enum load load)
{
    return (struct pass){label, {{rig->target, load, STORE}}};
}

void begin_with_depth(struct rig *rig)
{
    if (!rig->style.samples) {
        rig_begin(
            rig, (struct pass){
                     "scene", {{rig->target, CLEAR, STORE}, {create_depth(rig, TRANSIENT), CLEAR, DISCARD}}});
        return;
    }
    const struct image *samples = create_samples(rig, VK_FORMAT_UNDEFINED, TRANSIENT);
    const struct image *depth = create_samples(rig, depth_format(rig), TRANSIENT);
    rig_begin(rig, (struct pass){
                       "scene",
                       {{samples, CLEAR, DISCARD}, {depth, CLEAR, DISCARD}, {rig->target, DONT_LOAD, STORE}},
                       {{.resolves = EX_BIT(2)}}});
}

void blur_to_target(struct rig *rig, const struct image *source)
{
    rig_pass(rig, to_target(rig, "blur", DONT_LOAD),
             (struct box){.shader = SAMPLE, .source = source, .reach_px = 3});
}

struct box layer(uint32_t index)
{
    return (struct box){.left = (float)(LAYER_COUNT - 1 - index) / 32,
                        .depth = 0.2F + 0.1F * (float)index,
                        .test = TEST_AND_WRITE};
}

void draw_layers(struct rig *rig, bool back_to_front)
{
    for (uint32_t index = 0; index < LAYER_COUNT; index++)
        rig_draw(rig, layer(back_to_front ? LAYER_COUNT - 1 - index : index));
}

struct box glass(void)
{
    return (struct box){.depth = 0.1F, .test = TEST_ONLY, .blend = TRANSLUCENT, .label = "glass"};
}
