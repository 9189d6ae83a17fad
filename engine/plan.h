/* A plan: a request, the recipe decided for it, and that recipe loaded on a device. */
#pragma once

#include "engine/decision.h"
#include "engine/executable.h"

/* What one side's buffers must be like. */
typedef struct {
    size_t alignment;
    size_t start, end; /* of its elements, in bytes */
    bool dense;        /* they fill that range */
    int planes;        /* that must be given */
} Demand;

struct hone_plan {
    Device device;
    bool owns_device;
    void *queue;
    Request request;
    Demand demands[SIDES];
    Decision decision;
    Recipe recipe;
    hone_plan_info info;
    Executable executable;
    void *workspace;
};

typedef struct hone_plan Plan;

/* Plans on an open device, which must outlive the plan. */
bool plan_create(Plan **plan, const Device *device, const Request *request,
                 const hone_options *options, Error *error);
void plan_destroy(Plan *plan);

/* Checks the buffers and launches. (execute.c) */
bool plan_execute(const Plan *plan, void *queue, const hone_buffers *buffers, Error *error);
Demand plan_demand(const Request *request, const hone_options *options, Side side);
