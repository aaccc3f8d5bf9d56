/* The values that programs attach to objects. */
#pragma once

#include "vulkan/object.h"

void tp_private_data_free(struct tp_device *device, struct tp_object *object);
