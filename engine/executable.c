#include "engine/executable.h"

#include "base/integer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool load_tables(Loaded *loaded, const Subject *subject, const Tables *tables,
                        Error *error) {
    const Device *device = subject->device;
    int real_bytes = problem_real_bytes(&subject->lowered->problem);
    loaded->integer_offset = (size_t)integer_round_up(tables->entries[0] * 2 * real_bytes, 128);
    size_t bytes = loaded->integer_offset + (size_t)tables->entries[1] * sizeof(int32_t);
    if (!bytes)
        return true;
    if (!device_allocate(device, bytes, &loaded->tables, error))
        return false;
    char *host = calloc(bytes, 1);
    bool ok =
        (host || FAIL_MEMORY(error)) &&
        tables_fill(tables, real_bytes, host, (void *)(host + loaded->integer_offset), error) &&
        device->driver->write(device, (Buffer){loaded->tables, 0}, host, bytes, error);
    free(host);
    return ok;
}

static bool load_function(Loaded *loaded, const Device *device, const Image *image, Error *error) {
    loaded->signature = image->signature;
    return device->driver->load(device, &image->binary, &image->signature.launch, &loaded->function,
                                error);
}

static bool load_stored(Executable *executable, Loaded *loaded, const Subject *subject,
                        Stores stores, Image *image) {
    /* The cache comes last: what lies beside wisdom has been validated. */
    int count = stores.folders ? stores.folders->count : 0;
    for (int i = 0; i < count + (stores.cache != NULL); i++) {
        Error error;
        if (image_read(image, subject, i < count ? folders_at(stores.folders, i) : stores.cache,
                       &error) &&
            load_function(loaded, subject->device, image, &error))
            return true;
        if (error.status)
            snprintf(executable->note, sizeof executable->note, "%.500s", error.message);
        image_free(image);
    }
    return false;
}

/* Our own text compiles, so where there is a callback, it is to blame. */
static bool compile(Image *image, const Subject *subject, Error *error) {
    if (image_compile(image, subject, error))
        return true;
    if (error && error->status == HONE_DEVICE_ERROR &&
        problem_has_callbacks(&subject->lowered->problem))
        error->status = HONE_INVALID;
    return false;
}

static bool load_upload(Executable *executable, const Subject *subject, Stores stores,
                        Error *error) {
    Loaded *loaded = &executable->parts[subject->part].uploads[subject->upload];
    Text *packed = stores.packed ? &stores.packed[subject_number(subject)] : NULL;
    Image image = {0};
    bool ok = true;
    if (packed && packed->length) {
        ok = image_unpack(&image, subject, packed, error) &&
             load_function(loaded, subject->device, &image, error);
    } else if (!load_stored(executable, loaded, subject, stores, &image)) {
        executable->compiled++;
        ok = compile(&image, subject, error) &&
             load_function(loaded, subject->device, &image, error) &&
             (!packed || image_pack(&image, subject, packed, error));
    }
    ok = ok && load_tables(loaded, subject, &image.tables, error);
    image_free(&image);
    return ok;
}

bool executable_load(Executable *executable, const Device *device, const Lowered *lowered,
                     Stores stores, Error *error) {
    const Problem *problem = &lowered->problem;
    *executable = (Executable){.device = device,
                               .part_count = lowered->part_count,
                               .kernel_count = lowered->kernel_count,
                               .workspace_bytes = lowered->workspace_bytes,
                               .counter_bytes = lowered->counter_bytes};
    for (int p = 0; p < lowered->part_count; p++) {
        executable->parts[p].repeats = lowered->parts[p].repeats;
        for (Side side = SIDE_INPUT; side < SIDES; side++)
            executable->parts[p].advance[side] =
                problem_advance(&lowered->parts[p].program.problem, side) *
                precision_bytes(problem->precision);
    }
    for (Subject subject = {device, lowered, 0, -1}; subject_next(&subject);)
        if (!load_upload(executable, &subject, stores, error))
            return false;
    return true;
}

void executable_free(Executable *executable) {
    for (int p = 0; p < executable->part_count; p++)
        for (int u = 0; u < executable->kernel_count; u++) {
            const Loaded *loaded = &executable->parts[p].uploads[u];
            if (loaded->function)
                executable->device->driver->unload(executable->device, loaded->function);
            device_release(executable->device, loaded->tables);
        }
    executable->part_count = 0;
}

bool executable_store(const Device *device, const Lowered *lowered, const Text *packed,
                      const char *folder, Error *error) {
    for (Subject subject = {device, lowered, 0, -1}; subject_next(&subject); packed++)
        if (packed->length && !image_write(packed, &subject, folder, error))
            return false;
    return true;
}

void executable_free_packed(Text packed[MAX_KERNELS]) {
    for (int i = 0; i < MAX_KERNELS; i++)
        text_free(&packed[i]);
}

static bool launch(const Executable *executable, void *queue, const Loaded *loaded,
                   const Bindings *bindings, Error *error) {
    const Device *device = executable->device;
    const Signature *signature = &loaded->signature;
    Buffer all[ARGUMENTS] = {
        [ARGUMENT_REAL_TABLES] = {loaded->tables, 0},
        [ARGUMENT_INTEGER_TABLES] = {loaded->tables, loaded->integer_offset},
        [ARGUMENT_COUNTERS] = buffer_at(bindings->at[ARGUMENT_WORKSPACE],
                                        executable->workspace_bytes - executable->counter_bytes)};
    memcpy(all, bindings->at, sizeof bindings->at);
    Buffer arguments[ARGUMENTS];
    for (int i = 0; i < signature->argument_count; i++)
        arguments[i] = all[signature->arguments[i]];
    return (!executable->counter_bytes ||
            device->driver->clear(device, queue, all[ARGUMENT_COUNTERS],
                                  (size_t)executable->counter_bytes, error)) &&
           device->driver->launch(device, queue, loaded->function, &signature->launch, arguments,
                                  signature->argument_count, error);
}

bool executable_run(const Executable *executable, void *queue, const Bindings *bindings,
                    Error *error) {
    Bindings piece = *bindings;
    for (int p = 0; p < executable->part_count; p++)
        for (int64_t repeat = 0; repeat < executable->parts[p].repeats; repeat++) {
            for (int u = 0; u < executable->kernel_count; u++)
                if (!launch(executable, queue, &executable->parts[p].uploads[u], &piece, error))
                    return false;
            for (Argument argument = ARGUMENT_INPUT; argument < ARGUMENT_LOAD_DATA; argument++)
                piece.at[argument].offset += (size_t)executable->parts[p].advance[argument / 2];
        }
    return true;
}

Bindings executable_list(const Request *request, const hone_buffers *buffers) {
    return (Bindings){
        {buffers->input, buffers->input_imag, request->inplace ? buffers->input : buffers->output,
         request->inplace ? buffers->input_imag : buffers->output_imag, buffers->spectrum,
         buffers->spectrum_imag, buffers->load_data, buffers->store_data, buffers->workspace}};
}

Bindings executable_bind(const Request *request, const hone_buffers *buffers) {
    Bindings bindings = executable_list(request, buffers);
    for (Argument argument = ARGUMENT_INPUT; argument < ARGUMENT_LOAD_DATA; argument++) {
        Side side = (Side)(argument / 2);
        bindings.at[argument].offset +=
            (size_t)(request_start(request, side) * precision_bytes(request->precision));
    }
    return bindings;
}
