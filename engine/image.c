#include "engine/image.h"

#include "base/array.h"
#include "base/file.h"
#include "generator_version.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A packed image is this header, the key, the tables' descriptions and the binary. */
typedef struct {
    uint64_t checksum; /* of all that follows */
    uint64_t key_bytes, table_count;
    int64_t entries[2];
    Signature signature;
} Header;

static const Program *program_of(const Subject *subject) {
    return &subject->lowered->parts[subject->part].program;
}

bool subject_next(Subject *subject) {
    if (++subject->upload == subject->lowered->kernel_count) {
        subject->upload = 0;
        subject->part++;
    }
    return subject->part < subject->lowered->part_count;
}

int subject_number(const Subject *subject) {
    return subject->part * subject->lowered->kernel_count + subject->upload;
}

static bool generate(Kernel *kernel, const Subject *subject, Error *error) {
    return kernel_generate(kernel, subject->lowered, subject->part, subject->upload, error);
}

bool image_compile(Image *image, const Subject *subject, Error *error) {
    const Device *device = subject->device;
    Kernel kernel;
    memset(image, 0, sizeof *image);
    bool ok = generate(&kernel, subject, error) &&
              device->driver->compile(device, &kernel.ir, &image->binary, error);
    Signature *signature = &image->signature;
    signature->launch =
        (Launch){.threads = kernel.ir.threads,
                 .shared_bytes = (int)kernel.ir.shared_count * ir_type_bytes(kernel.ir.real_type),
                 .blocks = kernel.ir.blocks,
                 .cluster = kernel.ir.cluster,
                 .overlaps = subject->lowered->recipe.overlap};
    signature->argument_count = kernel.argument_count;
    memcpy(signature->arguments, kernel.arguments, sizeof kernel.arguments);
    memcpy(signature->compiler, device->compiler, sizeof device->compiler);
    image->tables = kernel.tables;
    kernel.tables = (Tables){0};
    kernel_free(&kernel);
    return ok;
}

void image_free(Image *image) {
    free(image->tables.items);
    text_free(&image->binary);
    image->tables = (Tables){0};
}

bool image_source(const Subject *subject, Text *source, Error *error) {
    Kernel kernel;
    bool ok = generate(&kernel, subject, error) &&
              print_kernel(&kernel.ir, subject->device->driver->dialect, source, error);
    kernel_free(&kernel);
    return ok;
}

/* What only other uploads depend on is left out, so that recipes share the kernels they can. */
static Text key_of(const Subject *subject) {
    Text key = {0};
    const Program *program = program_of(subject);
    const Problem *problem = &program->problem;
    const Limits *limits = &subject->lowered->limits;
    Recipe recipe = subject->lowered->recipe;
    recipe.chunk_mib = 0;
    for (UploadRecipe *other = recipe.uploads; other < recipe.uploads + recipe.upload_count;
         other++)
        if (other != &recipe.uploads[subject->upload] && !recipe.lag_kib) {
            other->lines = other->threads = other->cluster = other->resident = 0;
            other->twiddles = other->prefetch = other->ahead_kib = 0;
            other->rolled = other->loads_first = other->rounds = 0;
        }
    double scale = subject->upload + 1 == subject->lowered->kernel_count ? problem->scale : 1;
    text_print(&key, "%s %s %d %d %d %d %d ", GENERATOR_VERSION, problem_key(problem).text,
               subject->upload, problem->orthogonal && problem->kind == HONE_PER_AXIS,
               problem->shifted, limits->shared, limits->unit_shared);
    recipe_describe(&recipe, &key);
    text_append(&key, &scale, sizeof scale);
    for (const hone_callback *callback = problem->callbacks; callback < problem->callbacks + 2;
         callback++)
        if (callback->source) {
            text_print(&key, " %td %d %d %zu %s", callback - problem->callbacks, callback->raw,
                       problem->request_rank, strlen(callback->source), callback->source);
            text_append(&key, problem->coordinates, sizeof problem->coordinates);
        }
    text_append(&key, &subject->lowered->parts[subject->part].pipeline, sizeof(Pipeline));
    text_append(&key, &subject->device->identity, sizeof(Identity));
    return key;
}

uint64_t image_name(const Subject *subject) {
    Text key = key_of(subject);
    uint64_t name = text_hash(TEXT_HASH_START, key.data, key.length);
    text_free(&key);
    return name;
}

static uint64_t checksum_of(const Text *packed) {
    return text_hash(TEXT_HASH_START, packed->data + sizeof(uint64_t),
                     packed->length - sizeof(uint64_t));
}

bool image_pack(const Image *image, const Subject *subject, Text *packed, Error *error) {
    Text key = key_of(subject);
    const Tables *tables = &image->tables;
    Header header = {
        0, key.length, tables->count, {tables->entries[0], tables->entries[1]}, image->signature};
    text_append(packed, &header, sizeof header);
    text_append(packed, key.data, key.length);
    text_append(packed, tables->items, tables->count * sizeof *tables->items);
    text_append(packed, image->binary.data, image->binary.length);
    bool ok = (!key.failed && !packed->failed) || FAIL_MEMORY(error);
    if (ok) {
        header.checksum = checksum_of(packed);
        memcpy(packed->data, &header.checksum, sizeof header.checksum);
    }
    text_free(&key);
    return ok;
}

bool image_unpack(Image *image, const Subject *subject, const Text *packed, Error *error) {
    memset(image, 0, sizeof *image);
    Tables *tables = &image->tables;
    Text key = key_of(subject);
    Header header;
    size_t at = sizeof header + key.length;
    bool sound = !key.failed && packed->length > at;
    if (sound)
        memcpy(&header, packed->data, sizeof header);
    sound = sound && header.key_bytes == key.length && header.checksum == checksum_of(packed) &&
            memcmp(packed->data + sizeof header, key.data, key.length) == 0 &&
            header.table_count <= (packed->length - at) / sizeof *tables->items;
    text_free(&key);
    if (!sound)
        return FAIL(error, HONE_FILE_ERROR, "the stored kernel is damaged");
    size_t table_bytes = header.table_count * sizeof *tables->items;
    if (!array_reserve(&tables->items, &tables->capacity, header.table_count + 1,
                       sizeof *tables->items))
        return FAIL_MEMORY(error);
    memcpy(tables->items, packed->data + at, table_bytes);
    memcpy(tables->entries, header.entries, sizeof header.entries);
    tables->count = header.table_count;
    image->signature = header.signature;
    text_append(&image->binary, packed->data + at + table_bytes, packed->length - at - table_bytes);
    return !image->binary.failed || FAIL_MEMORY(error);
}

void image_path(const Subject *subject, const char *folder, char path[PATH_MAX]) {
    snprintf(path, PATH_MAX, "%s/" IMAGE_FOLDER "/%016" PRIx64, folder, image_name(subject));
}

bool image_read(Image *image, const Subject *subject, const char *folder, Error *error) {
    char path[PATH_MAX];
    image_path(subject, folder, path);
    memset(image, 0, sizeof *image);
    if (access(path, F_OK) != 0)
        return FAIL(error, HONE_OK, "no kernel is stored");
    Text packed = {0};
    bool ok = file_read(path, IMAGE_MAX_BYTES, &packed, error) &&
              (image_unpack(image, subject, &packed, error) || FAIL_IN(error, "%s", path));
    text_free(&packed);
    return ok;
}

bool image_write(const Text *packed, const Subject *subject, const char *folder, Error *error) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/" IMAGE_FOLDER, folder);
    if (!file_make_folder(path, error))
        return false;
    image_path(subject, folder, path);
    return file_replace(path, packed->data, packed->length, error);
}
