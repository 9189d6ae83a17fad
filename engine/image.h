/* An image is one compiled upload with all that it takes to run it, so that a stored one spares a
 * plan the generator as well as the compiler. */
#pragma once

#include "engine/driver/driver.h"
#include "engine/kernel/kernel.h"
#include "engine/plan/lower.h"

#include <limits.h>

typedef struct {
    Launch launch;
    int argument_count;
    Argument arguments[ARGUMENTS];
    char compiler[64];
} Signature;

typedef struct {
    Signature signature;
    Tables tables;
    Text binary;
} Image;

/* An upload of a lowered recipe, for a device. In a pipeline, the first stands for all. */
typedef struct {
    const Device *device;
    const Lowered *lowered;
    int part, upload;
} Subject;

/* Steps `subject` to the next upload, starting from an `upload` of -1. False after the last. */
bool subject_next(Subject *subject);

/* How many come before it. */
int subject_number(const Subject *subject);

/* Images must be freed whatever the result. */
bool image_compile(Image *image, const Subject *subject, Error *error);
void image_free(Image *image);

/* Appends the kernel text. */
bool image_source(const Subject *subject, Text *source, Error *error);

/* A hash of the image's key, which holds the generator's version, the device, the problem and the
 * recipe. */
uint64_t image_name(const Subject *subject);

/* A packed image repeats its key and has a checksum, so a damaged or foreign one is never taken. */
bool image_pack(const Image *image, const Subject *subject, Text *packed, Error *error);
bool image_unpack(Image *image, const Subject *subject, const Text *packed, Error *error);

/* Packed images are stored in this part of a wisdom folder or cache, under their names. */
#define IMAGE_FOLDER "kernels"
enum { IMAGE_MAX_BYTES = 256 << 20 };
void image_path(const Subject *subject, const char *folder, char path[PATH_MAX]);

/* Reading one that does not exist fails with the status HONE_OK. */
bool image_read(Image *image, const Subject *subject, const char *folder, Error *error);
bool image_write(const Text *packed, const Subject *subject, const char *folder, Error *error);
