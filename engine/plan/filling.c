#include "engine/plan/filling.h"

#include "engine/plan/axis.h"

#include <math.h>

uint32_t filling_choice(const Draft *draft, AxisChoice choice) {
    return draft->choices->axis[draft->axis][choice];
}

bool filling_halves(const Draft *draft) {
    return filling_choice(draft, CHOICE_HALVED) % (HALVED_OPTIONS + 1) < HALVED_OPTIONS;
}

static void add_awkward(const Draft *draft, Length *length, int64_t n, bool one_sided) {
    const RadixRules *rules = &draft->rules;
    int64_t span = radices_padding(axis_least_span(n, one_sided), rules,
                                   filling_choice(draft, CHOICE_PADDING));
    if (integer_least_prime(n) == n && integer_greatest_prime(n - 1) <= rules->prime) {
        /* Rader's two permutations cost about as much as two more exchanges. */
        double share = one_sided && filling_halves(draft) ? 0.6 : 1;
        bool cheaper = (double)n * (share * radices_transform_cost(n - 1, rules) + 25) <
                       (double)span * radices_transform_cost(span, rules);
        span = cheaper != (filling_choice(draft, CHOICE_CONVOLUTION) & 1) ? n - 1 : span;
    }
    length->awkward[length->count].length = n;
    length->awkward[length->count++].span = span;
}

Length filling_divide(const Draft *draft, int64_t n, bool one_sided) {
    uint32_t choice = filling_choice(draft, CHOICE_CONVOLUTION);
    Length length = {.smooth = 1, .span = n};
    int64_t rest = n;
    while (rest > 1 && integer_least_prime(rest) <= draft->rules.prime) {
        length.smooth *= integer_least_prime(rest);
        rest = n / length.smooth;
    }
    if (rest > 1 && choice & 2) {
        rest = n;
        length.smooth = 1;
    }
    for (int64_t part = 1; rest > 1; rest /= part) {
        bool apart = (choice & 6) == 4 && length.count < 3;
        part = apart ? integer_least_prime(rest) : rest;
        length.real = one_sided && part == n;
        add_awkward(draft, &length, part, length.real);
        length.span = integer_max(length.span, n / part * length.awkward[length.count - 1].span);
    }
    return length;
}

bool filling_is_empty(const Draft *draft) {
    return !draft->recipe->uploads[draft->recipe->upload_count - 1].stage_count;
}

void filling_open(Draft *draft) {
    if (!draft->recipe->upload_count || !filling_is_empty(draft)) {
        draft->failed |= draft->recipe->upload_count == MAX_UPLOADS - 1;
        draft->recipe->upload_count += !draft->failed;
    }
    draft->size = draft->growth = 1;
    draft->strided = true;
}

double filling_room(const Draft *draft, bool strided) {
    return draft->capacity / (strided ? fmax(draft->run, draft->unit) : draft->unit);
}

bool filling_take_room(Draft *draft, double size, double peak, bool contiguous, bool may_open) {
    double growth = fmax(draft->growth, peak / size);
    if (draft->size * size * growth > filling_room(draft, draft->strided && !contiguous)) {
        if (!may_open || peak > filling_room(draft, !contiguous))
            return false;
        filling_open(draft);
    }
    draft->size *= size;
    draft->growth = fmax(draft->growth, peak / size);
    draft->strided &= !contiguous;
    return true;
}

void filling_add_stages(Draft *draft, int count) {
    UploadRecipe *upload = &draft->recipe->uploads[draft->recipe->upload_count - 1];
    draft->failed |= upload->stage_count + count > MAX_STAGES;
    while (!draft->failed && count--)
        upload->stages[upload->stage_count++] = (unsigned char)draft->axis;
}

static Factor *add_factor(Draft *draft, int64_t length) {
    AxisRecipe *axis = &draft->recipe->axes[draft->axis];
    draft->failed |= axis->count == MAX_FACTORS;
    axis->count += !draft->failed || !axis->count;
    axis->factors[axis->count - 1].length = length;
    return &axis->factors[axis->count - 1];
}

/* Appends the radices of n to a factor's, and returns how many they are. */
static int split_into(Draft *draft, int64_t n, Factor *factor) {
    uint32_t seed = draft->choices->upload[draft->recipe->upload_count - 1][CHOICE_RADICES];
    RadixRules rules = draft->rules;
    rules.coprime = factor->algorithm == ALGORITHM_RADER;
    int added = radices_split(n, rules, seed * (uint32_t)(2 * draft->axis + 1),
                              factor->radices + factor->count, MAX_RADICES - factor->count);
    draft->failed |= !added;
    factor->count += added;
    return added;
}

static void add_smooth(Draft *draft, int64_t n) {
    Factor whole = {0};
    filling_add_stages(draft, split_into(draft, n, &whole));
    for (int i = 0; i < whole.count; i++)
        add_factor(draft, whole.radices[i]);
}

int64_t filling_piece(Draft *draft, int64_t n, int64_t extra, double room, double later) {
    Random *random = filling_choice(draft, CHOICE_PIECES) ? &draft->random : NULL;
    return radices_piece(n, extra, (int64_t)room, (int64_t)later, random, draft->choices->wild);
}

/* As split_into, but a convolution that `halves` starts with an even radix. */
static int split_convolution(Draft *draft, int64_t n, Factor *factor, bool halves) {
    uint32_t rank = filling_choice(draft, CHOICE_HALVED) % (HALVED_OPTIONS + 1);
    int first = halves ? radices_real(n, 2, &draft->rules, rank) : 0;
    if (!first)
        return split_into(draft, n, factor);
    factor->radices[factor->count++] = first;
    return 1 + split_into(draft, n / first, factor);
}

/* A convolution of `span` points, whose middle has `room`. Each outer piece is an upload on the way
 * in and another on the way out. */
static void add_convolution(Draft *draft, Factor *factor, int64_t span, double room, bool halves) {
    if ((double)span <= room) {
        filling_add_stages(draft, 2 * split_convolution(draft, span, factor, halves) - 1);
        return;
    }
    filling_open(draft);
    int64_t piece = filling_piece(draft, span, 1, filling_room(draft, true), room);
    draft->failed |= piece == 1 || piece == span;
    if (draft->failed)
        return;
    int stages = split_convolution(draft, piece, factor, halves);
    filling_add_stages(draft, stages);
    filling_open(draft);
    add_convolution(draft, factor, span / piece, room, false);
    filling_open(draft);
    filling_add_stages(draft, stages);
    draft->size = HUGE_VAL;
}

static void add_awkward_factor(Draft *draft, const Length *length, int i, double room) {
    Factor *factor = add_factor(draft, length->awkward[i].length);
    int64_t span = length->awkward[i].span;
    factor->algorithm = span < factor->length ? ALGORITHM_RADER : ALGORITHM_BLUESTEIN;
    if (!draft->failed)
        add_convolution(draft, factor, span, room,
                        length->real && span < factor->length && filling_halves(draft));
}

void filling_add_whole(Draft *draft, const Length *length) {
    if (length->first) {
        filling_add_stages(draft, 1);
        add_factor(draft, length->first);
    }
    for (int i = 0; i < length->count; i++)
        add_awkward_factor(draft, length, i, HUGE_VAL);
    if (length->smooth > 1 || (!length->count && !length->first))
        add_smooth(draft, length->smooth);
}

/* The points of the axes still to come, if they may share tiles with this one's pieces. */
static int64_t later_points(const Draft *draft) {
    int64_t points = 1;
    for (int axis = 0; axis < draft->axis && draft->choices->whole[CHOICE_TOP_UP] % 2; axis++)
        points *=
            draft->problem->axes[axis].kind == HONE_C2C ? draft->problem->axes[axis].length : 1;
    return points;
}

void filling_add_pieces(Draft *draft, const Length *length, bool contiguous) {
    for (int i = 0; i < length->count; i++) {
        double span = (double)length->awkward[i].span;
        bool fits = filling_take_room(draft, (double)length->awkward[i].length, span, false, true);
        double middle = fmin(filling_room(draft, !contiguous || i), span / 2);
        add_awkward_factor(draft, length, i, fits ? HUGE_VAL : middle);
    }
    for (int64_t rest = length->smooth; rest > 1 && !draft->failed;) {
        double room = filling_room(draft, draft->strided) / (draft->size * draft->growth);
        int64_t piece =
            filling_piece(draft, rest, later_points(draft), room, filling_room(draft, true));
        if (piece == 1 && filling_is_empty(draft))
            piece = integer_least_prime(rest);
        if (piece > 1)
            add_smooth(draft, piece);
        draft->size *= (double)piece;
        rest /= piece;
        if (rest > 1)
            filling_open(draft);
    }
}
