/* Building a report, and the sums that all its forms show. */
#include "report/report.h"

#include <string.h>

const char *const tp_figure_names[TP_FIGURE_COUNT] = {
    "color", "depth", "geometry", "vertex", "texture", "buffer", "tiles", "fragments", "power",
};
const char *const tp_report_kind_names[TP_REPORT_KIND_COUNT] = {"render", "compute", "transfer"};
const char *const tp_mode_names[TP_MODE_COUNT] = {"immediate", "binned", "direct"};

/* A list's room is its count rounded up to a power of two, so it needs no capacity beside it. */
static void *with_room_for_one_more(struct tp_arena *arena, void *list, size_t count, size_t element_B)
{
    if ((count & (count - 1)) != 0)
        return list;
    void *larger = tp_arena_zeroed(arena, TP_MAX(2 * count, 1) * element_B);
    if (larger && count > 0)
        memcpy(larger, list, count * element_B);
    return larger;
}

struct tp_report_device *tp_report_add_device(struct tp_report *report)
{
    struct tp_report_device *devices =
        with_room_for_one_more(&report->arena, report->devices, report->device_count, sizeof(*devices));
    if (!devices)
        return NULL;
    report->devices = devices;
    return &devices[report->device_count++];
}

struct tp_report_frame *tp_report_add_frame(struct tp_report *report)
{
    struct tp_report_frame *frames =
        with_room_for_one_more(&report->arena, report->frames, report->frame_count, sizeof(*frames));
    if (!frames)
        return NULL;
    report->frames = frames;
    return &frames[report->frame_count++];
}

void tp_report_free(struct tp_report *report)
{
    tp_arena_free(&report->arena);
    *report = (struct tp_report){0};
}

uint64_t tp_traffic_total_B(const uint64_t bytes[TP_TRAFFIC_COUNT])
{
    uint64_t total_B = 0;
    for (uint32_t traffic = 0; traffic < TP_TRAFFIC_COUNT; traffic++)
        total_B += bytes[traffic];
    return total_B;
}

uint64_t tp_cost_total_B(const struct tp_cost *cost)
{
    return tp_traffic_total_B(cost->read_B) + tp_traffic_total_B(cost->written_B);
}

struct tp_cost tp_frame_cost(const struct tp_report_frame *frame, size_t gpu)
{
    struct tp_cost sum = {0};
    for (size_t pass = 0; pass < frame->pass_count; pass++) {
        const struct tp_cost *cost = &frame->passes[pass].costs[gpu];
        for (uint32_t traffic = 0; traffic < TP_TRAFFIC_COUNT; traffic++) {
            sum.read_B[traffic] += cost->read_B[traffic];
            sum.written_B[traffic] += cost->written_B[traffic];
        }
#define ADD(name) sum.name += cost->name;
        TP_COST_COUNTERS(ADD)
#undef ADD
    }
    return sum;
}

struct tp_rate tp_report_rate(const struct tp_report *report, size_t gpu, uint64_t frame_B)
{
    /* A picojoule for each of a billion bytes a second is a milliwatt. */
    const double GB_per_s = (double)frame_B * report->frames_per_s / 1e9;
    return (struct tp_rate){.GB_per_s = GB_per_s, .mW = GB_per_s * report->gpus[gpu].energy_pJ_per_B};
}
