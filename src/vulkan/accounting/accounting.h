/*
 * A device's report: which submissions are analysed, which frame each belongs to, and where frames go. Every
 * function but the first does nothing when given NULL, which is what a device has when no report is asked
 * for.
 */
#pragma once

#include "image/image.h"

struct tp_accounting;
struct tp_device;

/* Reads the TILEPIPE_* variables. Fails, after a message, when one is wrong. */
VkResult tp_accounting_create(struct tp_device *device, struct tp_accounting **accounting);
/* Once the queue has stopped. It ends the last frame. */
void tp_accounting_destroy(struct tp_accounting *accounting);

enum tp_frame_end {
    TP_FRAME_GOES_ON,
    TP_FRAME_ENDS_IF_IT_DREW, /* The host has seen the submission complete. */
    TP_FRAME_ENDS_AT_BOUNDARY,
    TP_FRAME_ENDS_AT_PRESENT,
};

/* On the program's threads. Submissions are announced in the queue's order, before it can take them. */
void tp_accounting_submit(struct tp_accounting *accounting, enum tp_frame_end end);
/* From now on only presents and boundaries end frames. */
void tp_accounting_note_swapchain(struct tp_accounting *accounting);
void tp_accounting_note_address(struct tp_accounting *accounting, const struct tp_buffer_range *buffer);
/* The host has seen an object reach a value, or a submission complete. */
void tp_accounting_observe(struct tp_accounting *accounting, const void *object, uint64_t value);
void tp_accounting_observe_serial(struct tp_accounting *accounting, uint64_t serial);

/* On the queue's thread, for each submission. It ends before anything is signalled, though that is announced.
 */
void tp_accounting_begin(struct tp_accounting *accounting, bool has_commands);
/* The submission lets the host see a fence, semaphore, event or query pool at these values. */
void tp_accounting_announce(struct tp_accounting *accounting, const void *object, uint64_t first,
                            uint64_t last);
void tp_accounting_present(struct tp_accounting *accounting, const struct tp_surface *image);
void tp_accounting_end(struct tp_accounting *accounting);
