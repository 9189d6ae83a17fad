/* Each callback has a record for every element, found by `index`: a value, a tag that mixes its
 * other indices, and a count. The input is sent negated, and the load callback mends it from the
 * record if the tag is right. The store callback fills in the record, and negates the result. */
#include "tests/callbacks.h"

#include "base/number.h"
#include "check/inspection.h"
#include "tests/machine.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { RE, IM, TAG, VISITS, RECORD, TAG_MODULUS = 4093 };

static int64_t tag_of(int64_t offset, int64_t batch, const int64_t *at, int rank) {
    int64_t sum = offset + 3 * batch;
    for (int axis = 0; axis < rank; axis++)
        sum += (5 + 2 * axis) * at[axis];
    return sum % TAG_MODULUS;
}

/* What the sources say, for the interpreter. */
static void imitate(const Ir *ir, IrCallbackKind kind, double value[2], const int64_t *integers,
                    void *data) {
    hone_precision precision = ir->real_type == IR_DOUBLE ? HONE_F64 : HONE_F32;
    int64_t record = RECORD * integers[IR_CALL_INDEX];
    double tag = (double)tag_of(integers[IR_CALL_OFFSET], integers[IR_CALL_BATCH],
                                integers + IR_CALL_AXES, ir->callbacks[kind].axes);
    for (int part = RE; part <= IM; part++)
        if (kind == IR_STORE_CALLBACK) {
            number_store(data, precision, record + part, value[part]);
            value[part] = -value[part];
        } else if (number_load(data, precision, record + TAG) == tag) {
            value[part] += number_load(data, precision, record + part);
        }
    if (kind == IR_LOAD_CALLBACK)
        return;
    number_store(data, precision, record + TAG, tag);
    number_store(data, precision, record + VISITS,
                 number_load(data, precision, record + VISITS) + 1);
}

void callbacks_draw(Callbacks *callbacks, const Request *request, Random *random) {
    static const char *const formats[] = {
        "GLOBAL const real *record = data + 4 * index;\n"
        "if (record[2] == (%s) %% %d) { re += record[0]; im += record[1]; }",
        "GLOBAL real *record = data + 4 * index;\n"
        "record[0] = re; record[1] = im; record[2] = (%s) %% %d; record[3] += 1;\n"
        "re = -re; im = -im;"};
    char sum[256] = "offset + 3 * batch";
    for (int axis = 0; axis < request->rank; axis++)
        text_extend(sum, sizeof sum, " + %d * i%d", 5 + 2 * axis, axis);
    machine_callback = imitate;
    callbacks->options = (hone_options){0};
    int64_t sides = 1 + random_below(random, 3);
    for (Side side = SIDE_INPUT; side <= SIDE_OUTPUT; side++) {
        snprintf(callbacks->sources[side], sizeof *callbacks->sources, formats[side], sum,
                 TAG_MODULUS);
        bool raw = random_chance(random, 0.3) && !request->inplace && !request_start(request, side);
        if (sides >> side & 1)
            *(side == SIDE_INPUT ? &callbacks->options.load : &callbacks->options.store) =
                (hone_callback){callbacks->sources[side], raw};
    }
}

/* One side's records. */
typedef struct {
    hone_callback callback;
    hone_precision precision;
    int64_t count;
    size_t bytes;
    void *host, *memory;
} Records;

static bool open_records(Records *records, const Trial *trial, Side side, Error *error) {
    const Request *request = &trial->request;
    records->precision = request->precision == HONE_F64 ? HONE_F64 : HONE_F32;
    records->count = request->batch;
    for (int axis = 0; axis < request->rank; axis++)
        records->count *= request_length(request, side, axis);
    records->bytes = (size_t)(records->count * RECORD * precision_bytes(records->precision));
    records->host = calloc(records->bytes, 1);
    return (records->host || FAIL_MEMORY(error)) &&
           device_allocate(trial->device, records->bytes, &records->memory, error);
}

/* Gives the tag of the element with this index, and the places of its parts, of which the second is
 * -1 if it is real. */
static double find_element(const Trial *trial, Side side, int64_t index, int64_t places[2]) {
    const Request *request = &trial->request;
    const hone_layout *layout = request_layout(request, side);
    int64_t at[HONE_MAX_RANK] = {0};
    int64_t offset = 0;
    for (int axis = request->rank; axis-- > 0; index /= request_length(request, side, axis)) {
        at[axis] = index % request_length(request, side, axis);
        offset += at[axis] * layout->stride[axis];
    }
    offset += index * layout->distance;
    places[RE] = offset * kind_element_numbers(request->kind, request->planar, side);
    places[IM] = kind_is_real(request->kind, side)
                     ? -1
                     : places[RE] + (request->planar ? trial->plane[side] : 1);
    return (double)tag_of(offset, index, at, request->rank);
}

static void hide_input(Trial *trial, Records *records) {
    hone_precision precision = trial->request.precision;
    char *numbers = trial_host(trial, SIDE_INPUT, trial->input).numbers;
    for (int64_t index = 0, places[2]; index < records->count; index++) {
        number_store(records->host, records->precision, RECORD * index + TAG,
                     find_element(trial, SIDE_INPUT, index, places));
        for (int part = RE; part <= IM && places[part] >= 0; part++)
            number_store(records->host, records->precision, RECORD * index + part,
                         (2 - records->callback.raw) *
                             number_load(numbers, precision, places[part]));
    }
    for (int64_t i = 0; i < (int64_t)trial->bytes[SIDE_INPUT] / precision_bytes(precision); i++)
        number_store(trial->input, precision, i, -number_load(trial->input, precision, i));
}

/* Checks the records against the fetched output, which then becomes the plain transform's. */
static bool reveal_output(Trial *trial, const Records *records, Error *error) {
    hone_precision precision = trial->request.precision;
    char *numbers = trial_host(trial, SIDE_OUTPUT, trial->output).numbers;
    double poison[1];
    memset(poison, TRIAL_POISON, sizeof poison);
    for (int64_t index = 0, places[2]; index < records->count; index++) {
        double record[RECORD];
        for (int i = 0; i < RECORD; i++)
            record[i] = number_load(records->host, records->precision, RECORD * index + i);
        if (record[VISITS] != 1 || record[TAG] != find_element(trial, SIDE_OUTPUT, index, places))
            return FAIL(error, HONE_WRONG_RESULT,
                        "the store callback ran %g times for element %lld, or with other indices",
                        record[VISITS], (long long)index);
        for (int part = RE; part <= IM && places[part] >= 0; part++) {
            double stored = number_load(numbers, precision, places[part]);
            number_store(numbers, precision, places[part], record[part]);
            if (stored != (records->callback.raw ? number_load(poison, precision, 0)
                                                 : -number_load(numbers, precision, places[part])))
                return FAIL(error, HONE_WRONG_RESULT,
                            "the store callback's result for element %lld was not kept",
                            (long long)index);
        }
    }
    return true;
}

static bool run_once(Trial *trial, const Executable *executable, Records records[2], Random *random,
                     Tally *tally, Error *error) {
    const Device *device = trial->device;
    if (!trial_draw(trial, random, error) ||
        !trial_reserve(trial, (size_t)executable->workspace_bytes, error))
        return false;
    if (records[SIDE_INPUT].callback.source)
        hide_input(trial, &records[SIDE_INPUT]);
    Records *stored = &records[SIDE_OUTPUT];
    memset(stored->host, 0, stored->bytes);
    hone_buffers buffers = trial_buffers(trial);
    buffers.load_data.memory = records[SIDE_INPUT].memory;
    buffers.store_data.memory = stored->memory;
    Bindings bindings = executable_bind(&trial->request, &buffers);
    if (!trial_send(trial, error) ||
        !device->driver->write(device, buffers.load_data, records->host, records->bytes, error) ||
        !device->driver->write(device, buffers.store_data, stored->host, stored->bytes, error) ||
        !executable_run(executable, device->queue, &bindings, error) ||
        !trial_fetch(trial, NULL, error) ||
        !device->driver->read(device, stored->host, buffers.store_data, stored->bytes, error) ||
        (stored->callback.source && !reveal_output(trial, stored, error)))
        return false;
    expected_compare(&trial->expected, &trial->request,
                     trial_host(trial, SIDE_OUTPUT, trial->output), tally);
    return inspection_check_surroundings(trial, error);
}

bool callbacks_check(const Callbacks *callbacks, const Executable *executable,
                     const Request *request, Error *error) {
    Records records[2] = {{.callback = callbacks->options.load},
                          {.callback = callbacks->options.store}};
    Trial trial;
    Tally tally = {0};
    Random random = {4};
    bool ok = trial_open(&trial, executable->device, request,
                         (Scope){.effort = EFFORT_THOROUGH, .threads = 1}, error) &&
              open_records(&records[SIDE_INPUT], &trial, SIDE_INPUT, error) &&
              open_records(&records[SIDE_OUTPUT], &trial, SIDE_OUTPUT, error);
    for (int64_t points = 0; ok && check_wants_more(&tally, points);
         points += request_points(request))
        ok = run_once(&trial, executable, records, &random, &tally, error);
    for (Side side = SIDE_INPUT; side <= SIDE_OUTPUT; side++) {
        free(records[side].host);
        device_release(executable->device, records[side].memory);
    }
    trial_close(&trial);
    return ok && accuracy_check(accuracy_of(&tally), request, error);
}
