/* What the examples share: stopping on failure, and for OpenCL a queue and buffers. */
#pragma once

#include <honefft.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define PI 3.14159265358979323846

static inline void require(bool ok, const char *message) {
    if (!ok) {
        fprintf(stderr, "%s\n", message);
        exit(1);
    }
}

#ifdef CL_TARGET_OPENCL_VERSION
#include <CL/cl.h>

typedef struct {
    cl_context context;
    hone_queue queue;
} Session;

/* On the first device of the first platform. */
static inline Session open_session(void) {
    cl_platform_id platform = NULL;
    cl_device_id device = NULL;
    require(clGetPlatformIDs(1, &platform, NULL) == CL_SUCCESS &&
                clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) == CL_SUCCESS,
            "there is no OpenCL device");
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    return (Session){
        context,
        {.backend = HONE_OPENCL, .handle = clCreateCommandQueue(context, device, 0, NULL)}};
}

static inline void close_session(Session session) {
    clReleaseCommandQueue(session.queue.handle);
    clReleaseContext(session.context);
}

static inline hone_buffer upload(Session session, void *host, size_t bytes) {
    return (hone_buffer){clCreateBuffer(session.context, CL_MEM_COPY_HOST_PTR, bytes, host, NULL),
                         0};
}

static inline void download(Session session, hone_buffer buffer, void *host, size_t bytes) {
    require(clEnqueueReadBuffer(session.queue.handle, buffer.memory, CL_TRUE, 0, bytes, host, 0,
                                NULL, NULL) == CL_SUCCESS,
            "cannot read the result");
}
#endif
