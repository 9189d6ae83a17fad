#include "engine/plan/nudge.h"

#include "base/array.h"
#include "engine/plan/cost.h"

#include <math.h>

typedef struct {
    Recipe *recipe;
    UploadRecipe *upload; /* the one to change */
    const Limits *limits;
    Random *random;
} Nudge;

static double draw_ratio(Random *random) {
    static const double ratios[] = {2, 2, 1.5, 4.0 / 3, 1.25, 8.0 / 7};
    double ratio = ratios[random_below(random, COUNT(ratios))];
    return random_chance(random, 0.5) ? ratio : 1 / ratio;
}

/* A multiple of `unit` near the product, and at least one such step from the number. */
static int scaled(int number, double ratio, int unit) {
    int64_t result = unit * llround(number * ratio / unit);
    if (result == number)
        result += ratio > 1 ? unit : -unit;
    return (int)integer_max(result, unit);
}

/* A block grows by this ratio. Its threads mostly follow, and then fewer blocks share a unit. */
static void follow_block(const Nudge *nudge, double ratio) {
    UploadRecipe *upload = nudge->upload;
    if (random_chance(nudge->random, 0.7))
        upload->threads = scaled(upload->threads, ratio, nudge->limits->warp);
    if (upload->resident)
        upload->resident = (int)integer_max(llround(upload->resident / ratio), 1);
}

static void change_lines(const Nudge *nudge) {
    UploadRecipe *upload = nudge->upload;
    int before = upload->lines;
    upload->lines = scaled(before, draw_ratio(nudge->random), before < 16 ? 1 : 4);
    if (upload->cluster && random_chance(nudge->random, 0.5))
        upload->cluster = upload->cluster * upload->lines / before;
    else if (upload->lines != before)
        follow_block(nudge, (double)upload->lines / before);
}

static void change_cluster(const Nudge *nudge) {
    UploadRecipe *upload = nudge->upload;
    int before = upload->cluster;
    if (!before)
        return;
    upload->cluster = scaled(before, draw_ratio(nudge->random), 1);
    follow_block(nudge, (double)before / upload->cluster);
}

static void change_threads(const Nudge *nudge) {
    nudge->upload->threads =
        scaled(nudge->upload->threads, draw_ratio(nudge->random), nudge->limits->warp);
}

static void change_resident(const Nudge *nudge) {
    UploadRecipe *upload = nudge->upload;
    if (!nudge->limits->caps_registers)
        return;
    if (!upload->resident) /* about 50 to 130 registers for a thread */
        upload->resident = (int)((512 + random_below(nudge->random, 768)) / upload->threads);
    else if (random_chance(nudge->random, 0.15))
        upload->resident = 0;
    else
        upload->resident = scaled(upload->resident, sqrt(draw_ratio(nudge->random)), 1);
}

static void change_twiddles(const Nudge *nudge) {
    int *twiddles = &nudge->upload->twiddles;
    *twiddles =
        (*twiddles + 1 + (int)random_below(nudge->random, TWIDDLE_KINDS - 1)) % TWIDDLE_KINDS;
}

static void flip_switch(const Nudge *nudge) {
    UploadRecipe *upload = nudge->upload;
    Recipe *recipe = nudge->recipe;
    /* Without an order among blocks, neither the cache nor the compiler takes advice. */
    int *switches[] = {&upload->rolled,       &upload->prefetch, &upload->stage_input,
                       &upload->stage_output, &recipe->overlap,  &recipe->streaming,
                       &upload->loads_first};
    *switches[random_below(nudge->random, COUNT(switches) - 2 * !nudge->limits->orders_blocks)] ^=
        1;
}

static void change_lag(const Nudge *nudge) {
    if (nudge->recipe->lag_kib)
        nudge->recipe->lag_kib = scaled(nudge->recipe->lag_kib, draw_ratio(nudge->random), 1);
}

static void change_ahead(const Nudge *nudge) {
    int *kib = &nudge->upload->ahead_kib;
    *kib = *kib && random_chance(nudge->random, 0.4) ? 0 : 512 << random_below(nudge->random, 5);
}

static void swap_stages(const Nudge *nudge) {
    UploadRecipe *upload = nudge->upload;
    if (upload->stage_count > 1)
        array_reverse(upload->stages + random_below(nudge->random, upload->stage_count - 1), 2, 1);
}

/* Deals the prime factors of two radices out anew. */
static void trade(int *a, int *b, Random *random) {
    int product = *a * *b;
    int options[MAX_RADIX];
    int count = 0;
    for (int radix = 2; radix <= MAX_RADIX; radix++)
        if (product % radix == 0 && radix != *a && radix < product && product / radix <= MAX_RADIX)
            options[count++] = radix;
    if (!count)
        return;
    *a = options[random_below(random, count)];
    *b = product / *a;
}

static void change_radices(const Nudge *nudge) {
    Random *random = nudge->random;
    AxisRecipe *axis = &nudge->recipe->axes[random_below(random, nudge->recipe->rank)];
    Factor *one = &axis->factors[random_below(random, axis->count)];
    Factor *other = &axis->factors[random_below(random, axis->count)];
    if (one->count > 1) {
        int *radices = one->radices + random_below(random, one->count - 1);
        trade(radices, radices + 1, random);
    } else if (one != other && !one->count && !other->count) {
        int radices[] = {(int)one->length, (int)other->length};
        trade(radices, radices + 1, random);
        one->length = radices[0];
        other->length = radices[1];
    }
}

void nudge_recipe(Recipe *recipe, const Limits *limits, Random *random) {
    static void (*const changes[])(const Nudge *) = {
        change_lines,   change_lines,    change_cluster,  change_threads,
        change_threads, change_resident, change_resident, change_twiddles,
        flip_switch,    flip_switch,     change_lag,      change_ahead,
        swap_stages,    change_radices,  change_radices,  change_radices};
    UploadRecipe *upload = &recipe->uploads[random_below(random, recipe->upload_count)];
    changes[random_below(random, COUNT(changes))](&(Nudge){recipe, upload, limits, random});
    upload->threads = (int)integer_min(upload->threads, limits->threads);
    upload->resident = (int)integer_min(upload->resident, cost_most_blocks(upload->threads));
    /* A pipeline's uploads share one kernel. */
    for (int u = 0; recipe->lag_kib && u < recipe->upload_count; u++) {
        recipe->uploads[u].threads = upload->threads;
        recipe->uploads[u].resident = upload->resident;
    }
}
