/* Calls into the cuFFT that the program has loaded. The drop-in links none, since that would come
 * before the version that the program ships. */
#pragma once

#include <cufftXt.h>

/* The function's address, which is kept in `*known`, or NULL. */
void *real_find(void *_Atomic *known, const char *name);

#define REAL(function, ...)                                                                        \
    __extension__({                                                                                \
        static void *_Atomic known;                                                                \
        __typeof__(&(function)) real = (__typeof__(&(function)))real_find(&known, #function);      \
        real ? real(__VA_ARGS__) : CUFFT_SETUP_FAILED;                                             \
    })
