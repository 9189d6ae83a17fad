/* Takes a cosine transform of an image's blocks, in place, on the first OpenCL device. */
#include <honefft.h>

#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

enum { BLOCKS = 4, PIXELS = 64 };

static void stop_unless(bool ok, const char *message) {
    if (!ok) {
        fprintf(stderr, "%s\n", message);
        exit(1);
    }
}

int main(void) {
    float blocks[BLOCKS][PIXELS];
    for (int block = 0; block < BLOCKS; block++)
        for (int pixel = 0; pixel < PIXELS; pixel++)
            blocks[block][pixel] = (float)block;

    cl_platform_id platform = NULL;
    cl_device_id device = NULL;
    stop_unless(clGetPlatformIDs(1, &platform, NULL) == CL_SUCCESS &&
                    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) == CL_SUCCESS,
                "there is no OpenCL device");
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue commands = clCreateCommandQueue(context, device, 0, NULL);
    cl_mem memory = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof blocks, blocks, NULL);

    hone_problem problem;
    hone_queue queue = {.backend = HONE_OPENCL, .handle = commands};
    hone_plan *plan = NULL;
    hone_error error;
    stop_unless(
        hone_problem_parse("dct2:8x8:batch=4:inplace:norm=ortho", &problem, &error) == HONE_OK &&
            hone_plan_create(&plan, &problem, queue, NULL, &error) == HONE_OK &&
            hone_plan_execute(plan, &(hone_buffers){.input = {memory, 0}}, &error) == HONE_OK,
        error.message);
    stop_unless(clEnqueueReadBuffer(commands, memory, CL_TRUE, 0, sizeof blocks, blocks, 0, NULL,
                                    NULL) == CL_SUCCESS,
                "cannot read the result");

    for (int block = 0; block < BLOCKS; block++)
        printf("block %d: mean %.3f\n", block, (double)blocks[block][0] / 8);
    hone_plan_destroy(plan);
    clReleaseMemObject(memory);
    clReleaseCommandQueue(commands);
    clReleaseContext(context);
    return 0;
}
