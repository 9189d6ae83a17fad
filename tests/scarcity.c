#include "tests/scarcity.h"

#include "tests/support.h"

#include <CL/cl.h>
#include <errno.h>
#include <stdlib.h>

Scarcity scarcity;

bool scarcity_grants(void) {
    bool granted = ++scarcity.made != scarcity.doomed;
    scarcity.live += granted;
    if (!granted)
        errno = ENOMEM;
    return granted;
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
#define WRAP(type, name, ...)                                                                      \
    type __real_##name(__VA_ARGS__);                                                               \
    type __wrap_##name(__VA_ARGS__);                                                               \
    type __wrap_##name(__VA_ARGS__)

WRAP(void *, malloc, size_t size) {
    return scarcity_grants() ? __real_malloc(size) : NULL;
}

WRAP(void *, calloc, size_t count, size_t size) {
    return scarcity_grants() ? __real_calloc(count, size) : NULL;
}

WRAP(void *, reallocarray, void *old, size_t count, size_t size) {
    if (!scarcity_grants())
        return NULL;
    scarcity.live -= old != NULL;
    return __real_reallocarray(old, count, size);
}

WRAP(void, free, void *memory) {
    scarcity.live -= memory != NULL;
    __real_free(memory);
}

WRAP(cl_mem, clCreateBuffer, cl_context context, cl_mem_flags flags, size_t size, void *host,
     cl_int *status) {
    if (scarcity_grants())
        return __real_clCreateBuffer(context, flags, size, host, status);
    *status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return NULL;
}

WRAP(cl_int, clReleaseMemObject, cl_mem memory) {
    scarcity.live--;
    return __real_clReleaseMemObject(memory);
}

WRAP(cl_int, clFinish, cl_command_queue queue) {
    scarcity.waits++;
    return __real_clFinish(queue);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

int scarcity_sweep(hone_status (*attempt)(Error *error)) {
    hone_wisdom_forget();
    cJSON_InitHooks(&(cJSON_Hooks){malloc, free});
    long live = scarcity.live;
    int refusals = 0;
    for (long n = 1, struck = true; struck; n++) {
        Error error;
        scarcity.doomed = scarcity.made + n;
        hone_status status = attempt(&error);
        struck = scarcity.made >= scarcity.doomed;
        scarcity.doomed = 0;
        if (status && !(struck && status == HONE_NO_MEMORY))
            FAIL_TEST("allocation %ld: status %d: %s", n, status, error.message);
        refusals += status != HONE_OK;
        ASSERT_OK(attempt(&error) == HONE_OK);
        hone_wisdom_forget();
        if (scarcity.live != live)
            FAIL_TEST("allocation %ld: %ld leaked", n, scarcity.live - live);
    }
    cJSON_InitHooks(NULL);
    return refusals;
}
