/* Numbers in host memory, in any of the three precisions. */
#pragma once

#include "honefft.h"

double number_from_half(uint16_t bits);

static inline double number_load(const void *numbers, hone_precision precision, int64_t index) {
    if (precision == HONE_F32)
        return (double)((const float *)numbers)[index];
    return precision == HONE_F64 ? ((const double *)numbers)[index]
                                 : number_from_half(((const uint16_t *)numbers)[index]);
}

/* Rounds to nearest, ties to even. */
void number_store(void *numbers, hone_precision precision, int64_t index, double value);

/* The unit roundoff. */
double number_roundoff(hone_precision precision);
