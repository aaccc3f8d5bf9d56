/* Tells the advice what happens to images, in every frame. Each function does nothing when it is given NULL.
 */
#pragma once

#include "advice/watch/watch.h"
#include "gpu/gpu.h"
#include "vulkan/pipeline/barrier.h"

struct tp_image_view;

void tp_tell_image(struct tp_advice *advice, const struct tp_image *image, enum tp_image_memory memory);
/* The image may be NULL too, like the view. */
void tp_tell_image_end(struct tp_advice *advice, const struct tp_image *image);
void tp_tell_view(struct tp_advice *advice, const struct tp_image_view *view);
void tp_tell_view_end(struct tp_advice *advice, const struct tp_image_view *view);
void tp_tell_flag_use(struct tp_advice *advice, const struct tp_image *image, enum tp_resource_flag flag);

/* These come before the engine gets the work. */
void tp_tell_begin_pass(struct tp_advice *advice, const struct tp_pass_description *pass);
void tp_tell_draw(struct tp_advice *advice, const struct tp_draw *draw);
void tp_tell_clear(struct tp_advice *advice, const struct tp_clear_command *clear, bool is_color);
void tp_tell_dispatch(struct tp_advice *advice, const struct tp_dispatch *dispatch);
/* `blocks` says that binning has had to wait for the tiles of the pass before. */
void tp_tell_barrier(struct tp_advice *advice, const struct tp_barrier *barrier, bool blocks,
                     const char *label);

/* These come after it. */
void tp_tell_end_pass(struct tp_advice *advice);
void tp_tell_read(struct tp_advice *advice, const struct tp_image *image, VkImageSubresourceLayers layers,
                  bool resolves);
/* A region as large as the level replaces its contents. */
void tp_tell_write(struct tp_advice *advice, const struct tp_image *image, VkImageSubresourceLayers layers,
                   VkExtent3D extent_px);
void tp_tell_clear_image(struct tp_advice *advice, const struct tp_image *image,
                         const VkImageSubresourceRange *range);
void tp_tell_end_transfer(struct tp_advice *advice);
void tp_tell_end_dispatch(struct tp_advice *advice);
