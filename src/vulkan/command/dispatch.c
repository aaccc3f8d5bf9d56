/* Compute dispatches. */
#include "vulkan/command/executor.h"

struct dispatch_command {
    struct tp_dispatch dispatch;
    const uint8_t *group_counts; /* Of an indirect dispatch, else NULL. */
};

static void execute_dispatch(struct tp_executor *executor, const void *arguments)
{
    const struct dispatch_command *command = arguments;
    if (executor->condition_failed)
        return;

    struct tp_dispatch dispatch = command->dispatch;
    if (command->group_counts) {
        /* The tiles of the pass before may be what writes the counts. */
        tp_executor_wait_for_tiles(executor);
        memcpy(dispatch.group_count, command->group_counts, sizeof(dispatch.group_count));
    }
    if (dispatch.group_count[0] == 0 || dispatch.group_count[1] == 0 || dispatch.group_count[2] == 0)
        return;
    dispatch.statistics = tp_executor_statistics(executor);
    dispatch.label = executor->label ? executor->label : dispatch.label;
    tp_gpu_dispatch(executor->gpu, &dispatch);
}

static void record_dispatch(VkCommandBuffer handle, struct dispatch_command command)
{
    struct tp_command_buffer *buffer = tp_command_buffer_from_handle(handle);
    struct tp_bind_point *point = &buffer->state.compute;
    command.dispatch.shader = point->pipeline->compute_shader;
    command.dispatch.bindings = tp_bind_point_save(buffer, point);
    command.dispatch.label = point->pipeline->base.name;
    TP_RECORD(buffer, execute_dispatch, command);
}

void tp_CmdDispatchBase(VkCommandBuffer handle, uint32_t first_x, uint32_t first_y, uint32_t first_z,
                        uint32_t count_x, uint32_t count_y, uint32_t count_z)
{
    record_dispatch(handle, (struct dispatch_command){
                                .dispatch.first_group = {first_x, first_y, first_z},
                                .dispatch.group_count = {count_x, count_y, count_z},
                            });
}

void tp_CmdDispatch(VkCommandBuffer handle, uint32_t count_x, uint32_t count_y, uint32_t count_z)
{
    tp_CmdDispatchBase(handle, 0, 0, 0, count_x, count_y, count_z);
}

void tp_CmdDispatchIndirect(VkCommandBuffer handle, VkBuffer buffer, VkDeviceSize offset_B)
{
    record_dispatch(handle, (struct dispatch_command){.group_counts = tp_buffer_address(buffer, offset_B)});
}
