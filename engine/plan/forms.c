#include "engine/plan/forms.h"

#include "engine/plan/axis.h"

#include <math.h>

/* A real algorithm on the first `head` points of a real length. */
typedef struct {
    RealAlgorithm algorithm;
    int64_t head;
    int64_t first; /* as a Length's */
} RealForm;

enum { MAX_FORMS = 10 };

/* The callback algorithm's ways to spare the zero imaginary parts, and its plain form. */
static int list_callback_forms(const Draft *draft, int64_t n, int64_t radix, RealForm *forms) {
    const RadixRules *rules = &draft->rules;
    int64_t prime = integer_greatest_prime(n);
    int wide = radices_real(n, 1, rules, 0);
    bool widens = wide > rules->radix || (wide && integer_greatest_prime(wide) > rules->prime);
    int count = 0;
    if (radix > 2)
        forms[count++] = (RealForm){REAL_CALLBACK, radix, 0};
    if (widens)
        forms[count++] = (RealForm){REAL_CALLBACK, wide, wide};
    if (n > 1 && n <= integer_min(2L * rules->radix, MAX_RADIX) && prime <= 2L * rules->prime)
        forms[count++] = (RealForm){REAL_CALLBACK, n, n};
    else if (prime > rules->prime && prime < n && (!widens || wide % prime))
        forms[count++] = (RealForm){REAL_CALLBACK, prime, 0};
    else if (widens)
        forms[count++] = (RealForm){REAL_CALLBACK, n, wide};
    forms[count++] = (RealForm){REAL_CALLBACK, n, 0};
    return count;
}

/* The ways to do a real length in one tile, the best guess first. */
static int list_whole_forms(Draft *draft, int64_t n, bool contiguous, RealForm *forms) {
    bool partner = axis_partner(draft->problem, draft->axis) >= 0;
    int64_t radix = integer_min(n / 2, draft->rules.radix);
    while (radix > 2 && (n % radix || integer_greatest_prime(radix) > draft->rules.prime))
        radix--;
    int count = 0;
    /* Untangling a whole line needs it in one block. A tail has no such step. */
    int64_t head = (double)n > draft->block / 2 && draft->capacity > draft->block
                       ? filling_piece(draft, filling_divide(draft, n, false).smooth, 1,
                                       draft->block / 32, draft->block / 32)
                       : 1;
    if (head > 2 && head < n) {
        forms[count++] = (RealForm){REAL_PAIRED, head, 0};
        forms[count++] = (RealForm){REAL_CALLBACK, radix > 2 ? radix : head, 0};
    }
    if (n <= (n % 2 ? draft->rules.radix : integer_min(draft->rules.radix, 16)))
        forms[count++] = (RealForm){REAL_CALLBACK, n, 0};
    /* Pairing lines that lie side by side reads memory best, but leaves no room
     * for another axis. */
    bool pairs = partner && !contiguous && !draft->axis &&
                 (filling_is_empty(draft) || !draft->strided || n > 64);
    if (n % 2 == 0 && !pairs)
        forms[count++] = (RealForm){REAL_PACKED, n, 0};
    if (partner)
        forms[count++] = (RealForm){REAL_PAIRED, n, 0};
    if (n % 2 == 0 && pairs)
        forms[count++] = (RealForm){REAL_PACKED, n, 0};
    return count + list_callback_forms(draft, n, radix, forms + count);
}

static Length head_length(const Draft *draft, RealForm form) {
    if (!form.first)
        return filling_divide(draft, form.algorithm == REAL_PACKED ? form.head / 2 : form.head,
                              form.algorithm == REAL_CALLBACK &&
                                  !kind_convolves(draft->problem->kind));
    Length length = filling_divide(draft, form.head / form.first, false);
    length.first = form.first;
    length.span *= form.first;
    return length;
}

static void finish_head(Draft *draft, RealForm form, bool apart) {
    AxisRecipe *recipe = &draft->recipe->axes[draft->axis];
    recipe->real = (int)form.algorithm;
    recipe->tail = -recipe->count; /* the axis's final count is added later */
    if (!axis_untangles(&draft->problem->axes[draft->axis], recipe))
        return;
    if (apart)
        filling_open(draft);
    filling_add_stages(draft, 1);
}

static bool add_whole_form(Draft *draft, int64_t n, RealForm form, bool contiguous) {
    const Axis *axis = &draft->problem->axes[draft->axis];
    Length head = head_length(draft, form);
    int64_t columns = n / form.head;
    Length tail = filling_divide(draft, columns, false);
    int64_t half = form.head / 2 + 1;
    double numbers = 2 * (double)head.span;
    if (form.head < n)
        numbers =
            fmax(2 * (double)half * (double)tail.span, head.count ? numbers * (double)columns : 0);
    else if (form.algorithm == REAL_CALLBACK && !head.count &&
             n <= integer_max(draft->rules.radix, form.first))
        numbers = 0; /* it all happens in registers */
    else if (form.algorithm == REAL_PAIRED && numbers <= draft->capacity)
        numbers /= 2;
    /* Unpaired lines can only go on in the same tile if that holds the whole of their axis. */
    bool alone = form.algorithm == REAL_PAIRED && !contiguous;
    if (alone && draft->strided)
        filling_open(draft);
    double size = (double)(draft->unit == 1 ? axis->length : half * columns);
    if (!filling_take_room(draft, size, fmax(size, numbers / draft->unit), contiguous, true))
        return false;
    filling_add_whole(draft, &head);
    finish_head(draft, form, false);
    if (form.head < n)
        filling_add_whole(draft, &tail);
    if (alone && draft->strided)
        draft->size = HUGE_VAL;
    return true;
}

bool forms_add_whole(Draft *draft, int64_t n, bool contiguous) {
    RealForm forms[MAX_FORMS];
    uint32_t count = (uint32_t)list_whole_forms(draft, n, contiguous, forms);
    for (uint32_t i = 0; i < count; i++)
        if (add_whole_form(draft, n,
                           forms[(filling_choice(draft, CHOICE_REAL) % count + i) % count],
                           contiguous))
            return true;
    return false;
}

void forms_add_long(Draft *draft, int64_t n, bool contiguous) {
    uint32_t choice = filling_choice(draft, CHOICE_REAL);
    Length all = filling_divide(draft, n, false);
    double room = filling_room(draft, true);
    RealForm form = {REAL_PAIRED,
                     filling_piece(draft, all.smooth, all.span / all.smooth, room, room), 0};
    if (form.head < (draft->choices->wild ? 2 : 8) || form.head == n || choice % 8 >= 6) {
        form = (RealForm){n % 2 || choice % 2 ? REAL_CALLBACK : REAL_PACKED, n, 0};
        Length length = head_length(draft, form);
        filling_add_pieces(draft, &length, contiguous);
        finish_head(draft, form, true);
        draft->size = HUGE_VAL;
        return;
    }
    if (choice % 3)
        form.algorithm = choice % 3 == 1 && form.head % 2 == 0 ? REAL_PACKED : REAL_CALLBACK;
    Length head = head_length(draft, form);
    Length tail = filling_divide(draft, n / form.head, false);
    filling_add_whole(draft, &head);
    finish_head(draft, form, false);
    filling_open(draft);
    filling_add_pieces(draft, &tail, false);
    draft->size = HUGE_VAL;
}
