#include "dropin/handles.h"

#include "base/array.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *tree;

/* A stand-in begins with its handle. */
static int by_handle(const void *left, const void *right) {
    return array_order(*(const cufftHandle *)left, *(const cufftHandle *)right);
}

void handles_add(cufftHandle handle) {
    handles_remove(handle);
    StandIn *stand_in = calloc(1, sizeof *stand_in);
    if (!stand_in)
        return;
    stand_in->handle = handle;
    pthread_mutex_lock(&lock);
    if (!tsearch(stand_in, &tree, by_handle))
        free(stand_in);
    pthread_mutex_unlock(&lock);
}

StandIn *handles_find(cufftHandle handle) {
    pthread_mutex_lock(&lock);
    StandIn **node = tfind(&handle, &tree, by_handle);
    StandIn *stand_in = node ? *node : NULL;
    pthread_mutex_unlock(&lock);
    return stand_in;
}

void handles_remove(cufftHandle handle) {
    StandIn *stand_in = handles_find(handle);
    if (!stand_in)
        return;
    pthread_mutex_lock(&lock);
    tdelete(&handle, &tree, by_handle);
    pthread_mutex_unlock(&lock);
    stand_in_clear(stand_in);
    free(stand_in);
}
