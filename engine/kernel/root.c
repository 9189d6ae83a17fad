#include "engine/kernel/root.h"

#include <math.h>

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
