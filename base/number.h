/* Numbers in host memory, in any of the three precisions. */
#pragma once

#include "honefft.h"

double number_load(const void *numbers, hone_precision precision, int64_t index);

/* Rounds to nearest, ties to even. */
void number_store(void *numbers, hone_precision precision, int64_t index, double value);

/* The unit roundoff. */
double number_roundoff(hone_precision precision);
