/* A block is bound by memory bandwidth, by instruction issue, by the load and store units, or by
 * its own latency where too few blocks share a compute unit. A norm joins the four. */
#include "engine/plan/cost.h"

#include "base/integer.h"
#include "engine/plan/radices.h"

#include <math.h>

/* For one compute unit and one microsecond. */
static const double memory_bytes = 22500;
static const double unit_bytes = 200000;
static const double unit_instructions = 190000;
static const double thread_instructions = 800;

static const double launch_us = 2.2;
static const double memory_latency_us = 0.9;
static const double barrier_us = 0.08;
static const double ticket_us = 1.5;
enum { UNIT_REGISTERS = 65536, THREAD_REGISTERS = 255, UNIT_THREADS = 2048, UNIT_BLOCKS = 32 };

typedef struct {
    double arithmetic, indexing, reads; /* for each value; reads count complex numbers */
} StepCost;

static StepCost step_cost(const Step *step, const Pass *pass, const UploadRecipe *recipe) {
    switch (step->kind) {
    case STEP_BUTTERFLY: return (StepCost){radices_butterfly_cost(pass->radix), 0, 0};
    case STEP_TWIDDLE:
        if (step->dim != pass->dim)
            return (StepCost){6, 8, 3};
        return recipe->twiddles == TWIDDLES_TABLE ? (StepCost){4, 1, 1} : (StepCost){6.5, 0.3, 0.3};
    case STEP_SPECTRUM:
    case STEP_CHIRP_IN:
    case STEP_CHIRP_OUT: return (StepCost){3, 1, 0.7};
    case STEP_RADER_IN:
    case STEP_RADER_OUT: return (StepCost){0, 5, 3};
    case STEP_UNTANGLE:
    case STEP_TANGLE: return (StepCost){10, 6, 2};
    case STEP_TRIG_IN:
    case STEP_TRIG_OUT: return (StepCost){4, 6, 2};
    case STEP_SEPARATE:
    case STEP_HERMITIAN:
    case STEP_REFLECT:
    case STEP_FOLD: return (StepCost){2, 3, 0};
    default: return (StepCost){0, 0, 0};
    }
}

void cost_prepare(CostModel *model, const Program *program, const Limits *limits, int64_t pieces) {
    double words = problem_real_bytes(&program->problem) / 2.0;
    model->program = program;
    model->limits = limits;
    model->pieces = pieces;
    model->most_blocks = UNIT_BLOCKS;
    for (const Upload *upload = program->uploads; upload < program->uploads + program->upload_count;
         upload++)
        for (int p = upload->first_pass; p < upload->first_pass + upload->pass_count; p++) {
            const Pass *pass = &program->passes[p];
            StepCost sum = {0, 2 + 5.0 * pass->work.count / pass->radix, 2};
            for (int i = pass->first; i < pass->end; i++) {
                StepCost cost = step_cost(&program->steps.item[i], pass, &upload->recipe);
                sum.arithmetic += cost.arithmetic;
                sum.indexing += cost.indexing;
                sum.reads += cost.reads;
            }
            model->instructions[p] = sum.arithmetic * (words > 2 ? 1.8 : 1) + sum.indexing;
            model->shared_bytes[p] = sum.reads * 4 * words;
            model->registers[p] = words * (pass->push - pass->core > 1 ? 1.4 : 1.1);
        }
}

static double registers_needed(const CostModel *model, const Upload *upload) {
    double most = 0;
    for (int p = upload->first_pass; p < upload->first_pass + upload->pass_count; p++) {
        const Pass *pass = &model->program->passes[p];
        most = fmax(most, model->registers[p] * pass->radix *
                              (double)tile_group(model->program, upload, pass));
    }
    return most + 22;
}

int cost_resident_blocks(const CostModel *model, const Upload *upload) {
    int64_t threads = integer_round_up(upload->recipe.threads, model->limits->warp);
    int64_t shared = tile_shared_bytes(model->program, upload) * 33 / 32 + 1024;
    int64_t registers = integer_round_up((int64_t)registers_needed(model, upload), 8);
    int64_t blocks = integer_min(model->limits->unit_shared / shared, UNIT_THREADS / threads);
    blocks = integer_min(blocks, UNIT_REGISTERS / (registers * threads));
    return (int)integer_max(1, integer_min(blocks, model->most_blocks));
}

/* The share of peak bandwidth at which memory moves runs of this length. */
static double run_efficiency(double bytes) {
    return bytes < 32 ? 0.69 * bytes / 32 : 1 / (1 + 0.45 * pow(32 / bytes, 1.9));
}

typedef struct {
    double memory, issue, units, alone; /* microseconds for one block */
} Bounds;

static void add_access(Bounds *bounds, const Upload *upload, Side side) {
    const Access *access = &upload->access[side];
    int lines = upload->recipe.lines;
    double bytes = (double)access->line_bytes * lines;
    double tile_run = (double)(access->tile_run * integer_min(lines, access->tile_lines));
    double thread_run = (double)(access->thread_run * integer_min(lines, access->thread_lines));
    double efficiency = run_efficiency(tile_run);
    /* Runs that start anywhere waste parts of sectors, and of cache lines. */
    int64_t alignment =
        access->tile_run *
        (lines < access->tile_lines ? integer_gcd(lines, access->tile_lines) : access->tile_lines);
    if (alignment % 32)
        efficiency *= tile_run / (tile_run + 24);
    else if (alignment % 128 && (double)alignment < tile_run)
        efficiency *= tile_run / (tile_run + 12);
    if (side == SIDE_OUTPUT && thread_run < 32)
        efficiency *= thread_run / 40;
    bounds->memory += bytes / efficiency / memory_bytes;
    bounds->units += bytes * (fmax(1, 96 / thread_run) - 1) / unit_bytes;
}

static void add_pass(Bounds *bounds, const CostModel *model, const Upload *upload, int p) {
    const Pass *pass = &model->program->passes[p];
    int64_t threads = upload->recipe.threads;
    int64_t work = pass->line_work * upload->recipe.lines;
    int64_t warp = model->limits->warp;
    int64_t lanes =
        work / threads * integer_round_up(threads, warp) + integer_round_up(work % threads, warp);
    double slots = (double)(lanes * pass->radix);
    double values = (double)(tile_turns(upload, pass) * pass->radix);
    bounds->issue += slots * model->instructions[p] / unit_instructions;
    bounds->units += slots * model->shared_bytes[p] / unit_bytes;
    bounds->alone +=
        values * model->instructions[p] / thread_instructions + barrier_us * (1 + pass->held);
    if (p == upload->first_pass)
        bounds->alone +=
            memory_latency_us * (double)integer_cover(tile_turns(upload, pass),
                                                      tile_group(model->program, upload, pass));
}

/* The share of a pipeline's traffic that still costs the memory's time. */
static double uncached_share(const CostModel *model) {
    double piece = (double)problem_bytes(&model->program->problem, SIDE_OUTPUT);
    return fmin(1.05,
                0.25 + 0.8 / model->program->upload_count + piece / (double)model->limits->cache);
}

double cost_upload(const CostModel *model, const Upload *upload) {
    Bounds bounds = {0};
    add_access(&bounds, upload, SIDE_INPUT);
    add_access(&bounds, upload, SIDE_OUTPUT);
    for (int p = upload->first_pass; p < upload->first_pass + upload->pass_count; p++)
        add_pass(&bounds, model, upload, p);
    double available = fmin(THREAD_REGISTERS, (double)UNIT_REGISTERS / upload->recipe.threads);
    double spilled = fmax(0, registers_needed(model, upload) / available - 1.1);
    bounds.units *= 1 + 4 * spilled;
    bounds.issue *= 1 + spilled + (upload->line_count % upload->recipe.lines ? 0.05 : 0);

    if (model->pieces)
        bounds.memory *= uncached_share(model);
    double busy = fmax(bounds.issue, bounds.units);
    double alone = fmax(bounds.alone, busy + memory_latency_us) + 0.4 * bounds.memory;
    alone += model->pieces ? ticket_us : 0;
    double latency = alone / cost_resident_blocks(model, upload);
    double block =
        cbrt(pow(bounds.memory, 3) + pow(bounds.issue, 3) + pow(bounds.units, 3) + pow(latency, 3));
    double turns = (double)integer_cover(tile_blocks(upload) * integer_max(model->pieces, 1),
                                         model->limits->units);
    return launch_us + (turns - 1) * block + fmax(alone, block);
}

double cost_lowered(const Lowered *lowered, const Limits *limits) {
    double cost = 0;
    for (const Part *part = lowered->parts; part < lowered->parts + lowered->part_count; part++) {
        CostModel model;
        cost_prepare(&model, &part->program, limits, part->pipeline.pieces);
        /* One kernel has the registers and the shared memory of its most demanding upload. */
        for (int u = 0; model.pieces && u < part->program.upload_count; u++)
            model.most_blocks = cost_resident_blocks(&model, &part->program.uploads[u]);
        for (int u = 0; u < part->program.upload_count; u++)
            cost += (double)part->repeats * cost_upload(&model, &part->program.uploads[u]);
    }
    return cost;
}
