/* The labels of VK_EXT_debug_utils, which name passes and draws in reports. */
#include "vulkan/command/executor.h"

#include <string.h>

struct tp_label {
    const char *text;
    const struct tp_label *outer;
};

static void execute_begin(struct tp_executor *executor, const void *arguments)
{
    struct tp_label *label = tp_executor_allocate(executor, sizeof(*label));
    if (!label)
        return;
    *label = (struct tp_label){.text = arguments, .outer = executor->labels};
    executor->labels = label;
    executor->label = label->text;
}

/* The label may have begun in an earlier batch. */
static void execute_end(struct tp_executor *executor, const void *arguments)
{
    if (executor->labels)
        executor->labels = executor->labels->outer;
    executor->label = executor->labels ? executor->labels->text : NULL;
}

void tp_CmdBeginDebugUtilsLabelEXT(VkCommandBuffer handle, const VkDebugUtilsLabelEXT *info)
{
    tp_command_record(tp_command_buffer_from_handle(handle), execute_begin, info->pLabelName,
                      strlen(info->pLabelName) + 1);
}

void tp_CmdEndDebugUtilsLabelEXT(VkCommandBuffer handle)
{
    tp_command_add(tp_command_buffer_from_handle(handle), execute_end, 0);
}

/* It marks a moment, and so names no pass and no draw. */
void tp_CmdInsertDebugUtilsLabelEXT(VkCommandBuffer handle, const VkDebugUtilsLabelEXT *info)
{
}
