/* Lists the attachments of a pass, and the other images that passes can write. */
#include "model/images.h"

#include "util/text.h"

#include <stdlib.h>
#include <string.h>

static struct tp_report_image describe(const struct tp_trace_resource *resource, struct tp_arena *arena)
{
    const char *aspect = resource->flags & TP_RESOURCE_DEPTH ? "depth" : "color";
    return (struct tp_report_image){
        .id = resource->flags & TP_RESOURCE_TILE_ONLY ? 0 : resource->id,
        .label = tp_text_copy(arena, resource->label),
        .aspect = resource->flags & TP_RESOURCE_STENCIL ? "stencil" : aspect,
        .width_px = resource->width,
        .height_px = resource->height,
        .samples = resource->sample_count,
    };
}

static bool is_attached(const struct tp_trace_render *render, uint32_t resource)
{
    for (uint32_t index = 0; index < render->attachment_count; index++) {
        if (render->attachments[index].resource == resource)
            return true;
    }
    return false;
}

/* The largest level of each image comes first. */
static int by_image(const void *first, const void *second)
{
    const struct tp_report_image *a = first;
    const struct tp_report_image *b = second;
    if (a->id != b->id)
        return a->id < b->id ? -1 : 1;
    const int by_aspect = strcmp(a->aspect, b->aspect);
    return by_aspect != 0 ? by_aspect : (int)(b->width_px + b->height_px) - (int)(a->width_px + a->height_px);
}

/* Makes one of all the levels of an image, in an order that does not depend on the threads. Returns the
 * count. */
static size_t merge_levels(struct tp_report_image *images, size_t count)
{
    qsort(images, count, sizeof(*images), by_image);
    size_t kept = 0;
    for (size_t index = 0; index < count; index++) {
        if (kept > 0 && images[kept - 1].id == images[index].id &&
            strcmp(images[kept - 1].aspect, images[index].aspect) == 0)
            images[kept - 1].uses |= images[index].uses;
        else
            images[kept++] = images[index];
    }
    return kept;
}

void tp_list_images(const struct tp_trace_pass *trace, struct tp_arena *arena, struct tp_report_pass *pass)
{
    const struct tp_trace_render *render = &trace->render;
    pass->images =
        TP_ARENA_NEW(arena, struct tp_report_image, trace->resource_count + render->attachment_count);
    if (!pass->images)
        return;
    for (; pass->image_count < render->attachment_count; pass->image_count++) {
        const struct tp_trace_attachment *attachment = &render->attachments[pass->image_count];
        struct tp_report_image *image = &pass->images[pass->image_count];
        *image = describe(&trace->resources[attachment->resource], arena);
        image->is_attachment = true;
        image->uses = (uint32_t)(attachment->load == TP_TRACE_LOAD) << TP_USE_LOAD |
                      (uint32_t)(attachment->load == TP_TRACE_CLEAR) << TP_USE_CLEAR |
                      (uint32_t)attachment->store << TP_USE_STORE;
    }

    struct tp_report_image *others = pass->images + pass->image_count;
    size_t count = 0;
    for (uint32_t index = 0; index < trace->resource_count; index++) {
        const struct tp_trace_resource *resource = &trace->resources[index];
        const uint32_t writable = TP_RESOURCE_ATTACHMENT | TP_RESOURCE_STORAGE | TP_RESOURCE_WRITTEN;
        if (!(resource->flags & TP_RESOURCE_IMAGE) || !(resource->flags & writable) ||
            is_attached(render, index))
            continue;
        others[count] = describe(resource, arena);
        others[count++].uses = 1U << (resource->flags & TP_RESOURCE_WRITTEN ? TP_USE_WRITE : TP_USE_READ);
    }
    pass->image_count += merge_levels(others, count);
}
