/* The charge grid of a molecular-dynamics code. It is real and not cubic, and each row is padded so
 * that it can hold its half spectrum in place. */
#pragma once

#include "common.h"

enum { NX = 20, NY = 28, NZ = 36, ROW = 2 * (NZ / 2 + 1) };

typedef float Grid[NX][NY][ROW];

static const hone_problem there = {
    .kind = HONE_R2C, .rank = 3, .length = {NX, NY, NZ}, .inplace = true};
static const hone_problem back = {
    .kind = HONE_C2R, .rank = 3, .length = {NX, NY, NZ}, .inplace = true, .norm = HONE_NORM_N};

static inline void spread_charges(Grid grid) {
    grid[3][5][7] = 2;
    grid[11][20][30] = -0.5F;
}

static inline void report(Grid charges, Grid spectrum, Grid returned) {
    double worst = 0;
    for (int x = 0; x < NX; x++)
        for (int y = 0; y < NY; y++)
            for (int z = 0; z < NZ; z++)
                worst = fmax(worst, fabs((double)(returned[x][y][z] - charges[x][y][z])));
    printf("total charge %.4f, changed by %.4f\n", (double)spectrum[0][0][0], worst);
}
