/* The stand-ins, by cuFFT's handle. A handle without one is cuFFT's alone. As in cuFFT, threads may
 * use different handles at once. */
#pragma once

#include "dropin/stand_in.h"

void handles_add(cufftHandle handle);
StandIn *handles_find(cufftHandle handle);
void handles_remove(cufftHandle handle);
