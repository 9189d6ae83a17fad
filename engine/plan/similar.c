#include "engine/plan/similar.h"

#include "engine/plan/axis.h"

#include <math.h>
#include <string.h>

int similar_prefixes(const Problem *problem, Spelling prefixes[2]) {
    Problem opposite = problem_opposite(problem);
    prefixes[0] = problem_key(problem);
    prefixes[1] = problem_key(&opposite);
    for (int i = 0; i < 2; i++) {
        char *shape = strchr(prefixes[i].text, ':') + 1;
        shape[strcspn(shape, ":")] = '\0';
    }
    return strcmp(prefixes[0].text, prefixes[1].text) == 0 ? 1 : 2;
}

static int64_t batch_of(const Problem *problem) {
    return problem->loop_rank ? problem->loops->length : 1;
}

/* Padding changes a stride by less than half, but never one between neighbours. */
static double stride_distance(const Axis *a, const Axis *b) {
    double distance = 0;
    for (Side side = SIDE_INPUT; side <= SIDE_OUTPUT; side++) {
        double ratio = fabs(log2((double)a->stride[side] / (double)b->stride[side]));
        distance += ratio >= 1 ? HUGE_VAL : ratio > 0 ? 0.1 : 0;
    }
    return distance;
}

static double layout_distance(const Problem *a, const Problem *b) {
    if (a->kind != b->kind || a->rank != b->rank || a->precision != b->precision ||
        a->planar != b->planar ||
        (a->loop_rank != b->loop_rank && a->loop_rank + b->loop_rank != 1))
        return HUGE_VAL;
    double distance = fabs(log2((double)batch_of(a) / (double)batch_of(b)));
    if (distance > 3)
        return HUGE_VAL;
    distance += 0.05 * ((a->inverse != b->inverse) + (a->inplace != b->inplace) +
                        (a->unaligned != b->unaligned) + (a->destroy_input != b->destroy_input));
    for (int i = 0; i < a->rank; i++)
        distance += a->axes[i].kind == b->axes[i].kind && a->axes[i].length == b->axes[i].length &&
                            memcmp(a->axes[i].kept, b->axes[i].kept, sizeof a->axes[i].kept) == 0
                        ? stride_distance(&a->axes[i], &b->axes[i])
                        : HUGE_VAL;
    for (int i = 0; i < a->loop_rank && i < b->loop_rank; i++)
        distance += !i || a->loops[i].length == b->loops[i].length
                        ? stride_distance(&a->loops[i], &b->loops[i])
                        : HUGE_VAL;
    return distance;
}

double similar_distance(const Problem *problem, const Problem *other) {
    Problem opposite = problem_opposite(other);
    return fmin(layout_distance(problem, other), layout_distance(problem, &opposite) + 0.5);
}

/* Adds or removes the stage that follows an axis's first `head` stages. */
static bool change_untangling(Recipe *recipe, int axis, int head, bool add) {
    int wanted = add ? head : head + 1;
    for (UploadRecipe *upload = recipe->uploads; upload < recipe->uploads + recipe->upload_count;
         upload++)
        for (int i = 0; i < upload->stage_count; i++) {
            if (upload->stages[i] != axis || --wanted)
                continue;
            if (upload->stage_count == MAX_STAGES)
                return false;
            size_t moved = (size_t)(upload->stage_count - i);
            memmove(upload->stages + i + add, upload->stages + i + !add, moved);
            upload->stage_count += add ? 1 : -1;
            return true;
        }
    return false;
}

static bool change_all_untangling(const Problem *problem, Recipe *recipe, bool add) {
    for (int axis = 0; axis < problem->rank; axis++) {
        const AxisRecipe *factors = &recipe->axes[axis];
        if (axis_untangles(&problem->axes[axis], factors) &&
            !change_untangling(recipe, axis, axis_head_stages(factors), add))
            return false;
    }
    return true;
}

bool similar_adapt(const Problem *problem, const Problem *other, Recipe *recipe) {
    bool reversed = false;
    for (int i = 0; i < problem->rank; i++)
        reversed |= problem->axes[i].kind != other->axes[i].kind;
    if (!reversed)
        return true;
    if (recipe->rank != problem->rank || !change_all_untangling(other, recipe, false))
        return false;
    axis_reverse_recipe(problem, recipe);
    return change_all_untangling(problem, recipe, true);
}
