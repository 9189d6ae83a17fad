#include "check/inspection.h"

#include "base/number.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK = 16 << 20 };

/* Contiguous runs of numbers: `length` of them from each address of `starts`. */
typedef struct {
    Lattice starts;
    int64_t count, length;
} Runs;

/* The numbers of a side's elements, over all its items or in one. */
static Runs runs_of(const Trial *trial, Side side, bool all_items) {
    const Request *request = &trial->request;
    Runs runs = {.starts = expected_elements(request, side), .length = 1};
    Lattice items = expected_items(request, side);
    for (int i = 0; all_items && i < items.count; i++)
        lattice_add(&runs.starts, items.extents[i].size, items.extents[i].stride);
    if (!kind_is_real(request->kind, side))
        lattice_add(&runs.starts, 2, request->planar ? trial->plane[side] : 1);
    lattice_simplify(&runs.starts);
    if (runs.starts.count && runs.starts.extents->stride == 1) {
        runs.length = runs.starts.extents->size;
        runs.starts.extents->size = 1;
    }
    runs.count = lattice_size(&runs.starts);
    return runs;
}

/* Gives a side's elements in `buffer` the values they have in `source`, or else the poison. */
static void overwrite(const Trial *trial, Side side, int64_t item, char *buffer, char *source) {
    Runs runs = runs_of(trial, side, item < 0);
    Lattice items = expected_items(&trial->request, side);
    int64_t size = precision_bytes(trial->request.precision);
    char *first = trial_host(trial, side, buffer).numbers +
                  (item < 0 ? 0 : size * lattice_address(&items, item));
    for (int64_t i = 0; i < runs.count; i++) {
        char *run = first + size * lattice_address(&runs.starts, i);
        if (source)
            memcpy(run, source + (run - buffer), (size_t)(size * runs.length));
        else
            memset(run, TRIAL_POISON, (size_t)(size * runs.length));
    }
}

static void fill_item(const Trial *trial, Side side, int64_t item, char *buffer, double value) {
    Runs runs = runs_of(trial, side, false);
    Lattice items = expected_items(&trial->request, side);
    char *numbers = trial_host(trial, side, buffer).numbers;
    for (int64_t i = 0; i < runs.count; i++) {
        int64_t start = lattice_address(&items, item) + lattice_address(&runs.starts, i);
        for (int64_t j = 0; j < runs.length; j++)
            number_store(numbers, trial->request.precision, start + j, value);
    }
}

static bool owns_input(const Trial *trial) {
    Problem problem = problem_normalise(&trial->request);
    return problem_owns_input(&problem);
}

static bool check_input(Trial *trial, Error *error) {
    const Device *device = trial->device;
    size_t bytes = trial->bytes[SIDE_INPUT];
    bool destroyed = owns_input(trial);
    size_t step = destroyed || bytes < BLOCK ? bytes : BLOCK;
    char *block = malloc(step);
    bool ok = block || FAIL_MEMORY(error);
    for (size_t at = 0; ok && at < bytes; at += step) {
        size_t count = bytes - at < step ? bytes - at : step;
        ok = device->driver->read(device, block, (Buffer){trial->memory[SIDE_INPUT], at}, count,
                                  error);
        if (ok && destroyed)
            overwrite(trial, SIDE_INPUT, -1, block, trial->input);
        ok = ok && (memcmp(block, trial->input + at, count) == 0 ||
                    FAIL(error, HONE_WRONG_RESULT, "the input buffer was changed"));
    }
    free(block);
    return ok;
}

bool inspection_check_surroundings(Trial *trial, Error *error) {
    bool inplace = trial->request.inplace;
    char *output = trial->output;
    size_t bytes = trial->bytes[SIDE_OUTPUT];
    overwrite(trial, SIDE_OUTPUT, -1, output, inplace ? trial->input : NULL);
    if (inplace && owns_input(trial))
        overwrite(trial, SIDE_INPUT, -1, output, trial->input);
    if (inplace ? memcmp(output, trial->input, bytes) != 0
                : *output != TRIAL_POISON || memcmp(output, output + 1, bytes - 1) != 0)
        return FAIL(error, HONE_WRONG_RESULT, "memory outside the output's elements was written");
    return inplace || check_input(trial, error);
}

bool inspection_check_independence(Trial *trial, const Executable *executable, Error *error) {
    const Request *request = &trial->request;
    Lattice items = expected_items(request, SIDE_INPUT);
    Lattice input = request_lattice(request, SIDE_INPUT);
    int64_t count = lattice_size(&items);
    if (count < 2 || !lattice_distinct(&input))
        return true;
    size_t bytes = trial->bytes[SIDE_OUTPUT];
    char *before = trial->output;
    trial->output = malloc(bytes);
    const int64_t spoiled[] = {1, count > 3 ? count - 2 : 1};
    fill_item(trial, SIDE_INPUT, spoiled[1], trial->input,
              request->precision == HONE_F16 ? 6e4 : 1e30);
    fill_item(trial, SIDE_INPUT, spoiled[0], trial->input, nan(""));
    bool ok = (trial->output || FAIL_MEMORY(error)) && trial_send(trial, error) &&
              trial_run(trial, executable, error) && trial_fetch(trial, NULL, error);
    for (int i = 0; ok && i < 2; i++) {
        overwrite(trial, SIDE_OUTPUT, spoiled[i], trial->output, before);
        if (request->inplace)
            overwrite(trial, SIDE_INPUT, spoiled[i], trial->output, before);
    }
    ok = ok && (memcmp(trial->output, before, bytes) == 0 ||
                FAIL(error, HONE_WRONG_RESULT,
                     "a NaN or a huge value in one batch item changed another"));
    free(trial->output);
    trial->output = before;
    return ok;
}

bool inspection_mark_padding(Trial *trial) {
    const Request *request = &trial->request;
    if (!request->inplace || !owns_input(trial))
        return false;
    /* One or two numbers follow each real row. */
    int64_t n = request->length[request_halved_axis(request)];
    Request rows = *request;
    rows.length[request_halved_axis(request)] = 1;
    Lattice starts = request_lattice(&rows, SIDE_OUTPUT);
    char *numbers = trial_host(trial, SIDE_OUTPUT, trial->output).numbers;
    for (int64_t row = 0, count = lattice_size(&starts); row < count; row++)
        for (int64_t j = n; j < 2 * (n / 2 + 1); j++)
            number_store(numbers, request->precision, lattice_address(&starts, row) + j, -HUGE_VAL);
    return true;
}
