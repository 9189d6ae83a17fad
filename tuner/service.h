/* What a worker process does with its tasks. */
#pragma once

#include "tuner/worker.h"

typedef struct Service Service;

/* It lasts as long as the process. NULL without memory. */
Service *service_create(const Device *device);

void service_do(Service *service, const Task *task, Text *packed, Reply *reply, Text *image);
