/* A lowered recipe, loaded on a device: kernels and their tables, ready to launch. */
#pragma once

#include "engine/image.h"
#include "wisdom/folder.h"

typedef struct {
    void *function;
    void *tables;
    size_t integer_offset; /* of the integer tables in `tables` */
    Signature signature;
} Loaded;

typedef struct {
    const Device *device;
    int part_count, kernel_count;
    struct {
        int64_t repeats;
        int64_t advance[SIDES]; /* bytes from one piece to the next */
        Loaded uploads[MAX_UPLOADS];
    } parts[2];
    int64_t workspace_bytes, counter_bytes;
    int compiled;   /* kernels that no store had */
    char note[512]; /* why a stored kernel could not be used */
} Executable;

/* Where compiled kernels are looked for. Any of these may be NULL. */
typedef struct {
    const Folders *folders;
    const char *cache;
    /* A packed image for each Subject in turn. An empty one receives what had to be compiled. */
    Text *packed;
} Stores;

enum { MAX_KERNELS = 2 * MAX_UPLOADS };

/* `executable` must be freed whatever the result. */
bool executable_load(Executable *executable, const Device *device, const Lowered *lowered,
                     Stores stores, Error *error);
void executable_free(Executable *executable);

/* Stores the packed images that are not empty in a folder. */
bool executable_store(const Device *device, const Lowered *lowered, const Text *packed,
                      const char *folder, Error *error);

void executable_free_packed(Text packed[MAX_KERNELS]);

/* The user's buffers and the workspace, by Argument, each at its first element. */
typedef struct {
    Buffer at[ARGUMENT_WORKSPACE + 1];
} Bindings;

/* Only launches. */
bool executable_run(const Executable *executable, void *queue, const Bindings *bindings,
                    Error *error);

/* A request's buffers by Argument: in place the output is the input. Binding also applies its
 * offsets. */
Bindings executable_list(const Request *request, const hone_buffers *buffers);
Bindings executable_bind(const Request *request, const hone_buffers *buffers);
