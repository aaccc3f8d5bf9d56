/* Where a device's frames go: to the journal of `tilepipe run`, or to a report of the driver's own. */
#include "vulkan/accounting/output.h"

#include "report/journal.h"
#include "report/json.h"
#include "report/output.h"
#include "report/picture.h"
#include "report/table.h"
#include "util/log.h"
#include "util/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The driver's own report is written again after each frame while it is short, then whenever it has grown. */
#define SHORT_REPORT_PASSES 512
#define GROWTH_DIVISOR 8

static const char *journal_folder(void)
{
    const char *folder = getenv(TP_JOURNAL_VARIABLE);
    return folder && folder[0] != '\0' ? folder : NULL;
}

bool tp_frame_output_is_wanted(void)
{
    /* A process may outlive the command that started it, and then nobody is listening. */
    if (journal_folder())
        return access(journal_folder(), W_OK) == 0;
    const struct tp_options options = tp_options_from_environment();
    for (uint32_t option = 0; option < TP_OPTION_COUNT; option++) {
        if (options.values[option] && option != TP_OPTION_POSE_AS)
            return true;
    }
    return false;
}

/* The program may change its folder later. `folder` is NULL for the current one. */
static bool resolve(char **resolved, const char *folder, const char *path)
{
    if (!path)
        return true;
    char *current = folder || path[0] == '/' ? NULL : getcwd(NULL, 0);
    folder = folder ? folder : current;
    if (asprintf(resolved, "%s%s%s", folder ? folder : "", folder ? "/" : "", path) < 0)
        *resolved = NULL;
    free(current);
    return *resolved && tp_output_check(*resolved);
}

static bool open_journal(struct tp_frame_output *output, const struct tp_options *options, const char *folder)
{
    if (!tp_request_read_saved(&output->request, options, folder) ||
        !resolve(&output->screenshot_path, folder,
                 options->values[TP_OPTION_SCREENSHOT] ? TP_JOURNAL_PICTURE : NULL))
        return false;
    output->journal = tp_journal_open(folder, program_invocation_short_name);
    if (!output->journal)
        tp_log("cannot write to %s: %s", folder, strerror(errno));
    return output->journal != NULL;
}

bool tp_frame_output_open(struct tp_frame_output *output)
{
    const struct tp_options options = tp_options_from_environment();
    if (journal_folder())
        return open_journal(output, &options, journal_folder());
    if (!tp_request_read(&output->request, &options) ||
        !resolve(&output->json_path, NULL, options.values[TP_OPTION_JSON]) ||
        !resolve(&output->screenshot_path, NULL, options.values[TP_OPTION_SCREENSHOT]))
        return false;
    struct tp_report *report = &output->request.report;
    struct tp_report_device *device = tp_report_add_device(report);
    if (device)
        device->program = tp_text_copy(&report->arena, program_invocation_short_name);
    return device != NULL;
}

static bool save_screenshot(const struct tp_surface *surface, const char *path)
{
    const bool is_srgb = surface->format->channels[0].type == TP_CHANNEL_SRGB;
    const bool is_integer = surface->format->channels[0].type == TP_CHANNEL_UINT ||
                            surface->format->channels[0].type == TP_CHANNEL_SINT;
    const VkFormat shown = is_srgb ? VK_FORMAT_R8G8B8_SRGB : VK_FORMAT_R8G8B8_UNORM;
    const struct tp_format *format = tp_format_get(is_integer ? VK_FORMAT_R8G8B8_UINT : shown);
    const size_t pixel_count = (size_t)surface->width_px * surface->height_px;
    struct tp_picture picture = {surface->width_px, surface->height_px,
                                 malloc(pixel_count * format->block_size_B)};
    if (!picture.rgb)
        return false;
    for (size_t pixel = 0; pixel < pixel_count; pixel++) {
        VkClearColorValue color;
        tp_format_unpack(surface->format, surface->data + pixel * surface->format->block_size_B, &color);
        tp_format_pack(format, &color, picture.rgb + pixel * format->block_size_B);
    }
    const bool saved = tp_picture_save(&picture, path);
    free(picture.rgb);
    return saved;
}

static bool gather_passes(struct tp_report_frame *frame, const struct tp_entry *entries,
                          struct tp_arena *arena)
{
    size_t count = 0;
    for (const struct tp_entry *entry = entries; entry; entry = entry->next) {
        for (const struct tp_costed_pass *costed = entry->first_pass; costed; costed = costed->next)
            count++;
    }
    frame->passes = TP_ARENA_NEW(arena, struct tp_report_pass, count + 1);
    for (const struct tp_entry *entry = entries; entry && frame->passes; entry = entry->next) {
        for (const struct tp_costed_pass *costed = entry->first_pass; costed; costed = costed->next)
            frame->passes[frame->pass_count++] = costed->pass;
    }
    return frame->passes != NULL;
}

/* The frame takes the same way through text as it does under the command, so both give the same report. */
static bool keep_frame(struct tp_frame_output *output, const struct tp_report_frame *frame)
{
    char *line = NULL;
    size_t size_B = 0;
    FILE *text = open_memstream(&line, &size_B);
    const bool written = text && tp_frame_write_line(text, &output->request.report, frame);
    const bool kept = text && fclose(text) == 0 && written &&
                      tp_frame_read_line(&output->request.report, line, 0, "a frame");
    free(line);

    output->pass_count += frame->pass_count;
    const bool is_due = output->pass_count <= SHORT_REPORT_PASSES ||
                        output->pass_count - output->saved_pass_count >= output->pass_count / GROWTH_DIVISOR;
    /* A stream cannot be written again, so it gets the report at the end. */
    if (!kept || !output->json_path || !is_due || tp_output_is_stream(output->json_path))
        return kept;
    output->saved_pass_count = output->pass_count;
    return tp_report_save(&output->request.report, output->json_path);
}

bool tp_frame_output_add(struct tp_frame_output *output, uint64_t index, const struct tp_entry *entries)
{
    const struct tp_surface *picture = NULL;
    for (const struct tp_entry *entry = entries; entry; entry = entry->next)
        picture = entry->picture.data ? &entry->picture : picture;

    struct tp_arena arena = {0};
    struct tp_report_frame frame = {.index = index};
    bool added = (!picture || save_screenshot(picture, output->screenshot_path)) &&
                 (!entries || gather_passes(&frame, entries, &arena));
    if (output->journal) {
        added = added && tp_journal_append(output->journal, index + 1, &output->request.report,
                                           entries ? &frame : NULL);
    } else {
        output->request.report.devices[0].frame_count = index + 1;
        added = added && (!entries || keep_frame(output, &frame));
    }
    tp_arena_free(&arena);
    return added;
}

void tp_frame_output_close(struct tp_frame_output *output)
{
    const struct tp_report *report = &output->request.report;
    if (output->journal) {
        fclose(output->journal);
    } else if (report->device_count > 0 && report->devices[0].frame_count > 0) {
        /* Programs make devices just to look at them, and those must not replace the report of one that drew.
         */
        if (output->json_path)
            tp_report_save(report, output->json_path);
        if (report->frame_count == 0)
            tp_log("no frame was analysed: choose earlier ones with TILEPIPE_FRAMES.");
        else if (!output->json_path)
            tp_report_print(stderr, report, tp_report_typical_frame(report), true);
    }
    free(output->json_path);
    free(output->screenshot_path);
    tp_request_free(&output->request);
}
