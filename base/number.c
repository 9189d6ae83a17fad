#include "base/number.h"

#include <math.h>

enum { HALF_SIGN = 0x8000, HALF_INFINITY = 0x7c00, HALF_NAN = 0x7e00, HALF_ONE_PLACE = 1 << 10 };

double number_from_half(uint16_t bits) {
    int exponent = (bits & ~HALF_SIGN) / HALF_ONE_PLACE;
    int fraction = bits % HALF_ONE_PLACE;
    double size = exponent ? ldexp(HALF_ONE_PLACE + fraction, exponent - 25) : ldexp(fraction, -24);
    if (exponent == 31)
        size = fraction ? nan("") : HUGE_VAL;
    return bits & HALF_SIGN ? -size : size;
}

static uint16_t to_half(double value) {
    double size = fabs(value);
    int bits = isnan(value) ? HALF_NAN : HALF_INFINITY;
    if (size < 65520) {
        int exponent = size < 0x1p-14 ? -14 : ilogb(size);
        bits = (exponent + 14) * HALF_ONE_PLACE + (int)rint(ldexp(size, 10 - exponent));
    }
    return (uint16_t)(signbit(value) ? bits | HALF_SIGN : bits);
}

void number_store(void *numbers, hone_precision precision, int64_t index, double value) {
    if (precision == HONE_F32)
        ((float *)numbers)[index] = (float)value;
    else if (precision == HONE_F64)
        ((double *)numbers)[index] = value;
    else
        ((uint16_t *)numbers)[index] = to_half(value);
}

double number_roundoff(hone_precision precision) {
    return precision == HONE_F32 ? 0x1p-24 : precision == HONE_F64 ? 0x1p-53 : 0x1p-11;
}
