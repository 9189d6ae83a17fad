/* A block is bound by memory bandwidth, by instruction issue, by the load and store units, or by
 * its own latency where too few blocks share a compute unit. A norm joins the four.
 * The constants are fitted to the tuner's traces on an H100. */
#include "engine/plan/cost.h"

#include "base/integer.h"
#include "engine/plan/radices.h"

#include <math.h>

/* For one compute unit and one microsecond. */
static const double memory_bytes = 22500;
static const double unit_bytes = 265000;
static const double unit_instructions = 225000;
static const double thread_instructions = 940;

static const double network_bytes = 23000;

static const double cached_instructions = 2800;
static const double launch_us = 2.2;
static const double overlap_us = 0.9; /* of those */
static const double memory_latency_us = 0.5;
static const double barrier_us = 0.06;
static const double ticket_us = 0.8;
static const double exchange_us = 0.7;
static const double host_launch_us = 2.6;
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
        return recipe->twiddles == TWIDDLES_TABLE ? (StepCost){4, 1, 1} : (StepCost){9, 0.3, 0.4};
    case STEP_SPECTRUM:
    case STEP_CHIRP_IN:
    case STEP_CHIRP_OUT: return (StepCost){3, 1.3, 0.6};
    case STEP_RADER_IN:
    case STEP_RADER_OUT: return (StepCost){0, 4.5, 3.5};
    case STEP_UNTANGLE: return (StepCost){10, 6, 3};
    case STEP_TANGLE: return (StepCost){10, 6, 6};
    case STEP_TRIG_IN:
    case STEP_TRIG_OUT: return (StepCost){4, 3, 1.2};
    case STEP_SEPARATE:
    case STEP_HERMITIAN:
    case STEP_REFLECT:
    case STEP_FOLD: return (StepCost){2, 2, 0};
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
            StepCost sum = {0, 1.8 + 3.8 * pass->work.count / pass->radix, 2};
            for (int i = pass->first; i < pass->end; i++) {
                StepCost cost = step_cost(&program->steps.item[i], pass, &upload->recipe);
                sum.arithmetic += cost.arithmetic;
                sum.indexing += cost.indexing;
                sum.reads += cost.reads;
            }
            model->instructions[p] = sum.arithmetic * (words > 2 ? 1.5 : 1) + sum.indexing;
            model->shared_bytes[p] = sum.reads * 4 * words;
            /* Compilers load all of a convolution's spectrum before they need it. */
            model->registers[p] = words * (pass->push - pass->core > 1 ? 2.4
                                           : pass->held                ? 1.6
                                                                       : 1.1);
        }
}

static double registers_needed(const CostModel *model, const Upload *upload) {
    double most = 0;
    for (int p = upload->first_pass; p < upload->first_pass + upload->pass_count; p++) {
        const Pass *pass = &model->program->passes[p];
        most = fmax(most, model->registers[p] * pass->radix *
                              (double)tile_group(model->program, upload, pass));
    }
    return most + 18;
}

int cost_resident_blocks(const CostModel *model, const Upload *upload) {
    int64_t threads = integer_round_up(upload->recipe.threads, model->limits->warp);
    int64_t shared = tile_shared_bytes(model->program, upload) * 33 / 32 + 1024;
    int64_t registers = integer_round_up((int64_t)registers_needed(model, upload), 8);
    int64_t blocks = integer_min(model->limits->unit_shared / shared, UNIT_THREADS / threads);
    /* A warp's registers lie in one quarter of the unit. */
    int64_t warps = 4 * (UNIT_REGISTERS / 4 / (registers * model->limits->warp));
    blocks = integer_min(blocks, warps * model->limits->warp / threads);
    return (int)integer_max(1, integer_min(blocks, model->most_blocks));
}

/* The share of peak bandwidth at which memory moves runs of this length. */
static double run_efficiency(double bytes) {
    return bytes < 32 ? 0.78 * bytes / 32 : 1 / (1 + 0.28 * pow(32 / bytes, 1.5));
}

typedef struct {
    double memory, issue, units, network, alone; /* microseconds for one block */
} Bounds;

/* The lines of a block that follow each other in memory, if those of the whole upload do. */
static int64_t adjacent_lines(const Upload *upload, Side side) {
    int phase = side == SIDE_INPUT ? 0 : upload->phase_count - 1;
    bool interleaved = *upload->phases[phase].dealt.item == DIM_TILE_LINE;
    return integer_min(tile_lines(upload, phase), interleaved ? upload->recipe.lines : INT64_MAX);
}

int64_t cost_useful_lines(const Upload *upload) {
    int64_t lines = 1;
    for (Side side = SIDE_INPUT; side <= SIDE_OUTPUT; side++)
        if (*upload->phases[side == SIDE_INPUT ? 0 : upload->phase_count - 1].dealt.item ==
            DIM_TILE_LINE)
            lines = integer_max(lines, 256 / upload->access[side].tile_run);
    return lines;
}

static void add_access(Bounds *bounds, const Upload *upload, Side side) {
    const Access *access = &upload->access[side];
    int64_t lines = adjacent_lines(upload, side);
    double bytes = (double)access->line_bytes * upload->recipe.lines / tile_sharers(upload);
    double tile_run = (double)(access->tile_run * integer_min(lines, access->tile_lines));
    double thread_run = (double)(access->thread_run * integer_min(lines, access->thread_lines));
    double efficiency = run_efficiency(tile_run);
    /* Runs that start anywhere waste parts of sectors, and of cache lines. */
    int64_t alignment =
        access->tile_run *
        (lines < access->tile_lines ? integer_gcd(lines, access->tile_lines) : access->tile_lines);
    if (alignment % 32)
        efficiency *= tile_run / (tile_run + 32);
    else if (alignment % 128 && (double)alignment < tile_run)
        efficiency *= tile_run / (tile_run + 10);
    if (side == SIDE_OUTPUT && thread_run < 32)
        efficiency *= thread_run / 40;
    if (side == SIDE_OUTPUT && access->shuffled)
        efficiency *= 0.65;
    bounds->memory += bytes / fmax(efficiency, 0.14) / memory_bytes;
    bounds->units += bytes * (fmax(1, 66 / thread_run) - 1) / unit_bytes;
}

static void add_exchange(Bounds *bounds, const CostModel *model, const Upload *upload,
                         const Pass *pass) {
    int64_t element = (pass->real_result ? 1L : 2L) * problem_real_bytes(&model->program->problem);
    int64_t lines = tile_lines(upload, pass->phase + 1);
    int64_t run = upload->phases[pass->phase].sent_run;
    if (*pass->result.item == DIM_LINE && lines > 1)
        run = integer_min(run, element * lines);
    if (*pass->work.item == DIM_LINE && tile_lines(upload, pass->phase) > 1)
        run = integer_min(run, element * tile_lines(upload, pass->phase));
    double bytes = (double)(upload->phases[pass->phase + 1].line_numbers * lines *
                            problem_real_bytes(&model->program->problem));
    double overhead = run % 32 ? 30.0 : 8.0;
    bounds->network += bytes * (1 + overhead / (double)run) / network_bytes;
    bounds->units += bytes * (1.0 + 30.0 / (double)run) / unit_bytes;
    bounds->issue +=
        bytes / (double)element * (lines & (lines - 1) ? 7.0 : 2.5) / unit_instructions;
    bounds->alone += exchange_us + 0.04 * upload->recipe.cluster;
}

/* The instructions in an upload's code. */
static double code_length(const CostModel *model, const Upload *upload, bool rolled) {
    double length = 0;
    for (int p = upload->first_pass; p < upload->first_pass + upload->pass_count; p++) {
        const Pass *pass = &model->program->passes[p];
        int64_t turns = tile_turns(upload, pass);
        bool loops = rolled || turns * pass->radix > 2L * UNROLLED_VALUES;
        length += model->instructions[p] * pass->radix *
                  (double)(loops ? tile_group(model->program, upload, pass) : turns);
    }
    return length * (model->pieces ? model->program->upload_count : 1);
}

bool cost_wants_loops(const CostModel *model, const Upload *upload) {
    return code_length(model, upload, false) > 1.3 * cached_instructions;
}

static void add_pass(Bounds *bounds, const CostModel *model, const Upload *upload, int p) {
    const Pass *pass = &model->program->passes[p];
    int64_t threads = upload->recipe.threads;
    int64_t work = tile_work(upload, pass);
    int64_t warp = model->limits->warp;
    int64_t lanes =
        work / threads * integer_round_up(threads, warp) + integer_round_up(work % threads, warp);
    double slots = (double)(lanes * pass->radix);
    double values = (double)(tile_turns(upload, pass) * pass->radix);
    bounds->issue += slots * model->instructions[p] / unit_instructions;
    bounds->units += slots * model->shared_bytes[p] / unit_bytes;
    bounds->alone +=
        values * model->instructions[p] / thread_instructions + barrier_us * (1 + pass->held);
    if (pass->sends)
        add_exchange(bounds, model, upload, pass);
    if (p == upload->first_pass)
        bounds->alone +=
            memory_latency_us * (double)integer_cover(tile_turns(upload, pass),
                                                      tile_group(model->program, upload, pass));
}

/* What the cache leaves of the memory's time. */
static double uncached_share(const CostModel *model) {
    double filled = (double)problem_bytes(&model->program->problem, SIDE_OUTPUT) /
                    (double)integer_max(model->limits->cache, 1);
    /* A ring of workspace is written back to memory unless it is small. */
    return model->pieces
               ? fmin(1.05, 0.68 + 1.0 * filled) + (model->program->workspace_numbers ? 0.05 : 0)
           : filled < 0.33 ? 0.56
                           : 1.0;
}

static double norm(const double *bounds, int count) {
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += bounds[i] * bounds[i] * bounds[i] * bounds[i];
    return sqrt(sqrt(sum));
}

double cost_upload(const CostModel *model, const Upload *upload) {
    Bounds bounds = {0};
    add_access(&bounds, upload, SIDE_INPUT);
    add_access(&bounds, upload, SIDE_OUTPUT);
    for (int p = upload->first_pass; p < upload->first_pass + upload->pass_count; p++)
        add_pass(&bounds, model, upload, p);
    double available = fmin(THREAD_REGISTERS, (double)UNIT_REGISTERS / upload->recipe.threads);
    double spilled = fmax(0, registers_needed(model, upload) / available - 0.9);
    bounds.units *= 1 + 2.8 * spilled;
    bounds.issue *= 1 + spilled + (upload->line_count % upload->recipe.lines ? 0.065 : 0);

    double missed =
        fmax(0, 1 - cached_instructions / code_length(model, upload, upload->recipe.rolled));
    bounds.issue *= 1 + 0.6 * missed;
    bounds.alone *= 1 + 0.5 * missed;

    bounds.memory *= uncached_share(model);
    double busy = fmax(bounds.issue, bounds.units);
    double alone =
        fmax(bounds.alone, busy + memory_latency_us) + 0.65 * bounds.memory + 0.6 * bounds.network;
    alone += model->pieces ? ticket_us : 0;
    /* A cluster starts only once there is room for all of its blocks. */
    double blocks = cost_resident_blocks(model, upload) -
                    0.3 * upload->recipe.cluster / (upload->recipe.cluster + 6.0);
    double block = norm(
        (double[]){bounds.memory, bounds.issue, bounds.units, bounds.network, alone / blocks}, 5);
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
    double launches = (double)lowered->launches;
    cost -= lowered->recipe.overlap ? overlap_us * launches : 0;
    return cost + 0.9 * fmax(0, host_launch_us * launches - cost);
}
