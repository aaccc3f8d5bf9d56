/* Records a transfer command once it is done. Each does nothing with no recorder attached. */
#pragma once

#include "gpu/transfer/transfer.h"

void tp_record_copy_buffer(struct tp_gpu *gpu, const struct tp_buffer_copy *copy);
void tp_record_fill_buffer(struct tp_gpu *gpu, const struct tp_buffer_fill *fill);
void tp_record_update_buffer(struct tp_gpu *gpu, const struct tp_buffer_update *update);
void tp_record_copy_buffer_to_image(struct tp_gpu *gpu, const struct tp_buffer_image_copy *copy);
void tp_record_copy_image_to_buffer(struct tp_gpu *gpu, const struct tp_buffer_image_copy *copy);
void tp_record_copy_image(struct tp_gpu *gpu, const struct tp_image_copy *copy);
void tp_record_blit(struct tp_gpu *gpu, const struct tp_image_blit *blit);
void tp_record_resolve(struct tp_gpu *gpu, const struct tp_image_resolve *resolve);
void tp_record_clear(struct tp_gpu *gpu, const struct tp_image_clear *clear);
