#include "engine/kernel/root.h"

#include <math.h>
#include <stdlib.h>

static LongRoot evaluate(int64_t k, int64_t n, bool exact) {
    k %= n;
    int64_t eighths = 8 * (k < 0 ? k + n : k); /* the angle is (pi / 4) eighths / n */
    bool below = eighths > 4 * n;
    eighths = below ? 8 * n - eighths : eighths;
    bool left = eighths > 2 * n;
    eighths = left ? 4 * n - eighths : eighths;
    bool steep = eighths > n;
    eighths = steep ? 2 * n - eighths : eighths;

    long double angle = M_PI_4l * (long double)eighths / (long double)n;
    long double c = exact ? cosl(angle) : (long double)cos((double)angle);
    long double s = exact ? sinl(angle) : (long double)sin((double)angle);
    s = eighths == n ? c : s;
    LongRoot w = {steep ? s : c, steep ? c : s};
    return (LongRoot){left ? -w.re : w.re, below ? -w.im : w.im};
}

LongRoot root_long(int64_t k, int64_t n) {
    return evaluate(k, n, true);
}

Root root_double(int64_t k, int64_t n, bool exact) {
    LongRoot w = evaluate(k, n, exact);
    return (Root){(double)w.re, (double)w.im};
}

bool roots_prepare(Roots *roots, int64_t n, bool exact) {
    int shift = (64 - __builtin_clzll((unsigned long long)n)) / 2;
    int64_t fine = INT64_C(1) << shift;
    int64_t coarse = (n >> shift) + 1;
    *roots = (Roots){n, shift, calloc((size_t)(fine + coarse), sizeof(LongRoot)), NULL};
    if (!roots->fine)
        return false;
    roots->coarse = roots->fine + fine;
    for (int64_t i = 0; i < fine + coarse; i++)
        roots->fine[i] = evaluate(i < fine ? i : (i - fine) << shift, n, exact);
    return true;
}

void roots_free(Roots *roots) {
    free(roots->fine);
    *roots = (Roots){0};
}

Root roots_at(const Roots *roots, int64_t k, int sign) {
    const LongRoot *a = &roots->coarse[k >> roots->shift];
    const LongRoot *b = &roots->fine[k & ((INT64_C(1) << roots->shift) - 1)];
    return (Root){(double)(a->re * b->re - a->im * b->im),
                  sign * (double)(a->re * b->im + a->im * b->re)};
}
