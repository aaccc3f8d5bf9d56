/* heavy-geometry: triangles are tiny, binning outweighs the pixels, or the parameter buffer overflows. */
#include "advice/findings/findings.h"
#include "advice/trial/draft.h"

/* Fewer primitives than this are cheap at any size. */
#define LEAST_PRIMITIVES 100000
#define TINY_PX 4
/* A triangle of so many fragments is worth its binning. */
#define GOOD_PX 10
#define MAX_THINNING 1024

struct weight {
    uint64_t primitives;
    uint64_t pixels;
};

static struct weight weigh(const struct tp_trace_render *render, uint32_t command)
{
    struct weight weight = {0};
    for (uint32_t index = tp_first_batch_of(render, command); index < tp_first_batch_of(render, command + 1);
         index++)
        weight.primitives +=
            TP_MAX((uint64_t)render->batches[index]->primitive_count * render->batches[index]->instance_count,
                   render->batches[index]->triangle_count);
    const struct tp_range runs = tp_runs_of(render, command);
    for (const struct tp_trace_run *run = &render->runs[runs.first]; run < &render->runs[runs.end]; run++) {
        for (uint32_t index = 0; index < run->quad_count; index++)
            weight.pixels += tp_count_bits(tp_quad_pixels(run->quads[index].covered));
    }
    return weight;
}

static bool outweighs_pixels(const struct tp_cost *cost)
{
    return cost->mode == TP_MODE_BINNED &&
           2 * (cost->read_B[TP_TRAFFIC_GEOMETRY] + cost->written_B[TP_TRAFFIC_GEOMETRY]) >
               tp_cost_total_B(cost);
}

struct survey {
    uint32_t *thinning; /* By command. */
    struct weight whole;
    struct weight heaviest;
    uint32_t heaviest_command;
    uint64_t kept_primitives;
    uint64_t tiny_primitives; /* Of the draws whose mean is tiny. */
};

/* A level of detail has a quarter of the triangles of the one before. */
static struct survey survey_draws(struct tp_review *review)
{
    const struct tp_trace_render *render = &review->pass->render;
    struct survey survey = {.thinning = TP_STORE_NEW(&review->scratch, uint32_t, render->command_count + 1)};
    for (uint32_t command = 0; survey.thinning && command < render->command_count; command++) {
        const struct weight weight = weigh(render, command);
        const uint32_t batch_count =
            tp_first_batch_of(render, command + 1) - tp_first_batch_of(render, command);
        uint32_t thinning = 1;
        while (weight.pixels * thinning < weight.primitives * GOOD_PX &&
               thinning < TP_MIN(batch_count, MAX_THINNING))
            thinning *= 4;
        survey.thinning[command] = thinning;
        survey.kept_primitives +=
            batch_count > 0 ? weight.primitives * tp_divide_up(batch_count, thinning) / batch_count : 0;
        survey.whole.primitives += weight.primitives;
        survey.whole.pixels += weight.pixels;
        survey.tiny_primitives += weight.pixels < weight.primitives * TINY_PX ? weight.primitives : 0;
        if (weight.primitives > survey.heaviest.primitives) {
            survey.heaviest = weight;
            survey.heaviest_command = command;
        }
    }
    return survey;
}

static void price(struct tp_review *review, const struct survey *survey, struct tp_saving *savings)
{
    struct tp_draft *draft = tp_draft_of(review);
    const uint32_t *order = draft ? tp_draft_order(draft) : NULL;
    if (!order)
        return;
    tp_draft_rearrange(
        draft, &(struct tp_rearrangement){order, review->pass->render.command_count, survey->thinning});
    tp_price(review, draft, TP_ALL_GPUS, savings);
    /* A coarser mesh covers the same pixels. */
    for (size_t gpu = 0; gpu < review->gpu_count; gpu++)
        savings[gpu].fragments = 0;
}

static void examine(struct tp_review *review, struct tp_candidate *candidate, const void *context)
{
    const struct survey survey = survey_draws(review);
    const char *harm = "";
    bool overflows = false;
    bool outweighs = false;
    for (size_t gpu = review->gpu_count; gpu-- > 0;) {
        if (review->costs[gpu].partial_renders > 0)
            harm = tp_text_format(review->text,
                                  " The parameter buffer of %s overflows, into %" PRIu64 " partial renders.",
                                  review->profiles[gpu].name, review->costs[gpu].partial_renders);
        else if (!overflows && outweighs_pixels(&review->costs[gpu]))
            harm = tp_text_format(review->text, " Binning is more than half of the pass's traffic on %s.",
                                  review->profiles[gpu].name);
        overflows |= review->costs[gpu].partial_renders > 0;
        outweighs |= outweighs_pixels(&review->costs[gpu]);
    }
    const bool can_thin = 2 * survey.kept_primitives <= survey.whole.primitives;
    const bool are_tiny = 2 * survey.tiny_primitives > survey.whole.primitives ||
                          (outweighs && survey.whole.pixels < survey.whole.primitives * GOOD_PX);
    if (!survey.thinning || !(overflows || (are_tiny && survey.whole.primitives >= LEAST_PRIMITIVES)))
        return;
    if (can_thin) {
        price(review, &survey, candidate->savings);
        tp_mark_bytes(review, candidate);
    }
    for (size_t gpu = 0; gpu < review->gpu_count; gpu++)
        candidate->savings[gpu].matters |=
            review->costs[gpu].partial_renders > 0 ||
            (!can_thin && are_tiny && review->costs[gpu].mode == TP_MODE_BINNED);

    candidate->subject = tp_name_draw(review, survey.heaviest_command);
    candidate->message = tp_text_format(review->text,
                                        "The pass has %" PRIu64 " primitives for %" PRIu64
                                        " fragments; %s has the most, %" PRIu64 " for %" PRIu64 ".%s",
                                        survey.whole.primitives, survey.whole.pixels, candidate->subject,
                                        survey.heaviest.primitives, survey.heaviest.pixels, harm);
    candidate->change = can_thin ? tp_text_format(review->text,
                                                  "Use coarser levels of detail, with about %" PRIu64
                                                  " primitives in all, and cull what is out of view.",
                                                  survey.kept_primitives)
                                 : "Draw fewer primitives, with fewer varyings: use coarser levels of "
                                   "detail, and cull what is out of view.";
}

void tp_find_heavy_geometry(struct tp_review *review)
{
    bool overflows = false;
    for (size_t gpu = 0; gpu < review->gpu_count; gpu++)
        overflows |= review->costs[gpu].partial_renders > 0;
    if (overflows ||
        TP_MAX(review->costs[0].primitives, review->pass->render.triangle_count) >= LEAST_PRIMITIVES)
        tp_propose(review,
                   tp_consider(review, (struct tp_topic){TP_FINDING_HEAVY_GEOMETRY, .variant = overflows},
                               examine, NULL));
}
