#include "tests/faults.h"

#include "tests/interpreter.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Under any fault, time is simulated: each launch adds to this. */
static double elapsed_us;

/* A kernel has faulted, and nothing runs any more. */
static bool ruined;

static bool strikes(const char *name, const Ir *ir) {
    const char *fault = text_setting("FAULT");
    int64_t spared = 0;
    size_t length = strlen(name);
    bool compares = ir->blocks == INT32_MAX; /* the tuner's own kernel */
    return fault && strncmp(fault, name, length) == 0 &&
           text_to_integer(fault + length + 1, &spared) && ir->threads != spared && !compares;
}

static bool describe(Device *device, Error *error) {
    bool ok = driver_interpreter.describe(device, error);
    device->gpu = text_setting("GPU");
    if (text_setting("COMPILER"))
        snprintf(device->compiler, sizeof device->compiler, "%s", text_setting("COMPILER"));
    return ok;
}

static bool compile(const Device *device, const Ir *ir, Text *binary, Error *error) {
    if (strikes("refuse", ir))
        return FAIL(error, HONE_DEVICE_ERROR, "an internal compiler error");
    while (strikes("stall", ir))
        pause();
    for (size_t i = 0; i < ir->nodes.count && strikes("wrong", ir); i++)
        ir->nodes.items[i].real *= 1.001;
    return driver_interpreter.compile(device, ir, binary, error);
}

static bool launch_kernel(const Device *device, void *queue, void *function, const Launch *launch,
                          const Buffer *arguments, int count, Error *error) {
    if (strikes("crash", function))
        raise(SIGKILL);
    ruined |= strikes("ruin", function);
    if (ruined)
        return FAIL(error, HONE_DEVICE_ERROR, "an illegal address");
    while (strikes("hang", function))
        pause();
    elapsed_us += strikes("instant", function) ? -9.999 : strikes("faster", function) ? 40 : 90;
    return driver_interpreter.launch(device, queue, function, launch, arguments, count, error);
}

static bool time_work(const Device *device, Work *work, void *context, double *microseconds,
                      Error *error) {
    static int samples;
    elapsed_us = 10;
    bool ok = (!ruined || FAIL(error, HONE_DEVICE_ERROR, "an illegal address")) &&
              driver_interpreter.time(device, work, context, microseconds, error);
    if (text_setting("FAULT"))
        *microseconds = elapsed_us * (1 + 0.01 * (samples++ * 3 % 7));
    return ok;
}

Driver faults_driver(void) {
    Driver driver = driver_interpreter;
    driver.describe = describe;
    driver.compile = compile;
    driver.launch = launch_kernel;
    driver.time = time_work;
    return driver;
}
