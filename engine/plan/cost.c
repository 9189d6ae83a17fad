/* A block is bound by memory bandwidth, by instruction issue, by the load and store units, or by
 * its own latency where too few blocks share a compute unit. A norm joins the four. The constants
 * are fitted to timed recipes on an H100 and an H200, and only their joint effect is meant to be
 * true. */
#include "engine/plan/cost.h"

#include "base/integer.h"
#include "engine/plan/radices.h"

#include <math.h>

/* For one compute unit and one microsecond. */
static const double memory_bytes = 23000;
static const double unit_bytes = 236000;
static const double unit_instructions = 366000;
static const double thread_instructions = 1350;

static const double cached_instructions = 3780;
static const double launch_us = 2.3;
static const double overlap_us = 1.41; /* of those */
static const double memory_latency_us = 0.74;
static const double host_launch_us = 3.4;
enum { UNIT_REGISTERS = 65536, THREAD_REGISTERS = 255, UNIT_THREADS = 2048, UNIT_BLOCKS = 32 };
enum { PEAK_BYTES = 25400 }; /* of an H100's memory, for a unit and a microsecond */
enum { LONG_CODE = 6000 };   /* instructions */
enum { GROUP_UNITS = 16 };   /* over which a cluster can spread */

/* A pipeline keeps a piece and its lag
 * in the cache, and a ring of workspace twice that. At best its two uploads share one trip. */
static double memory_share(const CostModel *model) {
    const Limits *limits = model->limits;
    double slowness =
        limits->bandwidth ? pow(PEAK_BYTES * limits->units / (double)limits->bandwidth, 0.86) : 1;
    double cache = (double)integer_max(limits->cache, 1);
    double bytes = (double)problem_bytes(&model->program->problem, SIDE_OUTPUT);
    if (!model->pieces)
        return fmin(slowness, 0.19 + 1.19 * slowness * bytes / cache);
    double kept = (bytes + 0.29 * model->lag_bytes) * (model->program->workspace_numbers ? 5.3 : 1);
    double missed = fmin(0.57, 0.35 * fmax(0, kept / cache - 0.075));
    return fmax(slowness / 2, 0.73 + 0.5 * (slowness - 1)) + slowness * missed;
}

void cost_prepare(CostModel *model, const Program *program, const Recipe *recipe,
                  const Limits *limits, int64_t pieces) {
    model->program = program;
    model->limits = limits;
    model->pieces = pieces;
    model->lag_bytes = 1024 * (double)recipe->lag_kib;
    model->memory_share = memory_share(model);
    model->most_blocks = UNIT_BLOCKS;
    for (const Upload *upload = program->uploads; upload < program->uploads + program->upload_count;
         upload++)
        for (int p = upload->first_pass; p < upload->first_pass + upload->pass_count; p++)
            model->labours[p] = labour_of(program, upload, &program->passes[p]);
}

/* The fewest with which a pass spills nothing. */
static double pass_registers(const CostModel *model, const Upload *upload, int p) {
    const Labour *labour = &model->labours[p];
    const Pass *pass = &model->program->passes[p];
    double group = (double)tile_group(model->program, upload, pass);
    /* Turns that need not wait for a barrier can be parted again. */
    double turns = 1 + (group - 1) * (pass->held ? 0.86 : 0.41);
    /* A slice's loads arrive before the next slice has left. */
    double overlap = upload->recipe.rounds > 2 ? 1.25 : 1;
    return labour->registers + labour->turn_registers * turns * overlap;
}

static double needed_registers(const CostModel *model, const Upload *upload) {
    double most = 0;
    for (int p = upload->first_pass; p < upload->first_pass + upload->pass_count; p++)
        most = fmax(most, pass_registers(model, upload, p));
    return most;
}

/* Those that a compiler takes if it may. */
static double wanted_registers(const CostModel *model, const Upload *upload) {
    return 0.96 * needed_registers(model, upload) + 9.9;
}

/* A warp's registers lie in one quarter of the unit, and come in eights. */
static int64_t allowed_registers(const CostModel *model, const Upload *upload) {
    int64_t warp = model->limits->warp;
    int64_t warps =
        integer_cover(upload->recipe.threads, warp) * integer_max(upload->recipe.resident, 1);
    return integer_min(THREAD_REGISTERS,
                       UNIT_REGISTERS / 4 / (integer_cover(warps, 4) * warp) / 8 * 8);
}

int cost_most_blocks(int64_t threads) {
    return (int)integer_min(UNIT_THREADS / threads, UNIT_BLOCKS);
}

static int blocks_with(const CostModel *model, const Upload *upload, double registers) {
    int64_t warp = model->limits->warp;
    int64_t threads = integer_round_up(upload->recipe.threads, warp);
    int64_t shared = tile_shared_bytes(model->program, upload) * 33 / 32 + RESERVED_SHARED;
    int64_t blocks = integer_min(model->limits->unit_shared / shared, cost_most_blocks(threads));
    int64_t warps =
        4 * (UNIT_REGISTERS / 4 / (integer_round_up((int64_t)fmax(registers, 8), 8) * warp));
    blocks = integer_min(blocks, warps * warp / threads);
    return (int)integer_max(1, integer_min(blocks, model->most_blocks));
}

int cost_resident_blocks(const CostModel *model, const Upload *upload) {
    return blocks_with(
        model, upload,
        fmin(wanted_registers(model, upload), (double)allowed_registers(model, upload)));
}

/* A cap below 40 registers spills more often than the last few warps repay. */
int cost_possible_blocks(const CostModel *model, const Upload *upload) {
    double least = fmin(40, wanted_registers(model, upload));
    return blocks_with(model, upload, fmax(least, needed_registers(model, upload)));
}

/* The share of peak bandwidth at which memory moves runs of this length. */
static double run_efficiency(double bytes) {
    return fmin(1, bytes / 32) / (1 + 0.25 * 32 / fmax(bytes, 32));
}

typedef struct {
    double memory, issue, units, alone, exchange; /* microseconds for one block */
} Bounds;

/* The lines of a block that follow each other in memory, if those of the whole upload do. */
static int64_t adjacent_lines(const Upload *upload, Side side) {
    int last = upload->phase_count - 1;
    int phase = side == SIDE_INPUT ? 0 : side == SIDE_OUTPUT ? last : last / 2;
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

/* Tiles take their room from the first-level cache, in which loads wait for their data. This is 0
 * while enough of it is left. */
static double crowding(const CostModel *model, const Upload *upload, int blocks) {
    double taken = (double)(blocks * (tile_shared_bytes(model->program, upload) + RESERVED_SHARED));
    return fmax(0, taken / model->limits->unit_shared - 0.46);
}

/* What it costs that a warp's runs start or end within a sector. Such a sector travels twice,
 * unless the first-level cache keeps it. */
static double split_sectors(const Access *access, Side side, double run, double crowded) {
    if (fmod(run, 32) == 0 && (!access->sequential || access->line_bytes % 32 == 0))
        return 0;
    double often = 32 / fmax(run, 32);
    return side == SIDE_OUTPUT ? 0.031 + 0.27 * often : 0.032 * often + 0.19 * crowded;
}

/* `share` of it costs as much as memory does. */
static void add_access(Bounds *bounds, const Upload *upload, Side side, double share,
                       double crowded) {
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
    if (alignment % 32 || (alignment % 128 && (double)alignment < tile_run))
        efficiency *= tile_run / (tile_run + 4.0);
    if (side == SIDE_OUTPUT && thread_run < 32)
        efficiency *= thread_run / 32.0;
    efficiency /= 1 + 0.086 * crowded +
                  (thread_run < tile_run ? split_sectors(access, side, thread_run, crowded) : 0);
    if (side == SIDE_OUTPUT && access->shuffled)
        efficiency /= access->shared ? 5.4 : 1.88;
    else if (access->shuffled)
        efficiency /= 1 + 0.062;
    /* Mirror images start an element late, so they share their end sectors with other runs. */
    if (access->mirrored)
        efficiency /= 1 + (access->sequential ? 0.037 : 0.47 * 32 / fmax(tile_run, 32));
    bounds->memory += share * bytes / fmax(efficiency, 0.2) / memory_bytes;
    bounds->units += bytes * (fmax(1, 54.0 / thread_run) - 1 + access->shuffled) / unit_bytes;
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
    bounds->units += bytes * (4.6 + 593.0 / (double)run) / unit_bytes;
    bounds->issue += bytes / (double)element * 93.0 / unit_instructions;
    bounds->alone += 0.018 * upload->recipe.cluster;
    bounds->exchange += bytes / 81400.0;
}

/* The instructions in an upload's code. */
static double code_length(const CostModel *model, const Upload *upload, bool rolled) {
    double length = 0;
    for (int p = upload->first_pass; p < upload->first_pass + upload->pass_count; p++) {
        const Pass *pass = &model->program->passes[p];
        int64_t turns = tile_turns(upload, pass);
        bool loops = rolled || turns * pass->radix > 2L * UNROLLED_VALUES;
        length += model->labours[p].instructions * pass->radix *
                  (double)(loops ? tile_group(model->program, upload, pass) : turns);
    }
    return length * (model->pieces ? model->program->upload_count : 1);
}

bool cost_wants_loops(const CostModel *model, const Upload *upload) {
    return code_length(model, upload, false) > LONG_CODE;
}

/* Requests to shared memory for each one that is needed. Threads meet in a bank where the fastest
 * dim ends within a request. */
static double bank_conflicts(const CostModel *model, const Upload *upload, const Pass *pass) {
    int64_t run = 1;
    for (int i = 0; i < pass->work.count && run == 1; i++)
        run = pass->work.item[i] == DIM_LINE ? tile_lines(upload, pass->phase)
                                             : model->program->steps.size[pass->work.item[i]];
    int64_t banks = 64 / problem_real_bytes(&model->program->problem);
    return run % banks && banks % run ? 1.25 : 1;
}

/* The registers that a cap is expected to lack, since their number is only a guess. */
static double likely_excess(double needed, double allowed) {
    double doubt = 0.18 * needed;
    double lack = needed - allowed + doubt;
    return lack < 0 ? 0 : lack < 2 * doubt ? lack * lack / (4 * doubt) : lack - doubt;
}

/* The lanes that a pass occupies in all its turns, if they come so many at a time. */
static int64_t lanes_of(const Upload *upload, const Pass *pass, int64_t together) {
    int64_t threads = upload->recipe.threads;
    int64_t work = tile_work(upload, pass);
    return work / threads * integer_round_up(threads, together) +
           integer_round_up(work % threads, together);
}

/* Warps go round a unit's four schedulers. If a block has 2, 6, 10, ... of them, its even warps
 * always meet the same two, so the other two gain nothing from an odd warp that is idle. */
static int64_t scheduled_together(const Upload *upload, int64_t warp) {
    return integer_cover(upload->recipe.threads, warp) % 4 == 2 ? 2 * warp : warp;
}

static void add_pass(Bounds *bounds, const CostModel *model, const Upload *upload, int p) {
    const Pass *pass = &model->program->passes[p];
    int64_t threads = upload->recipe.threads;
    int64_t warp = model->limits->warp;
    int64_t lanes = lanes_of(upload, pass, warp);
    double slots = (double)(lanes * pass->radix);
    double values = (double)(tile_turns(upload, pass) * pass->radix);
    double issued =
        (double)(lanes_of(upload, pass, scheduled_together(upload, warp)) * pass->radix);
    bounds->issue += issued * model->labours[p].instructions / unit_instructions;
    bounds->units +=
        slots * model->labours[p].moved_bytes * bank_conflicts(model, upload, pass) / unit_bytes;
    bounds->alone += values * model->labours[p].instructions / thread_instructions +
                     0.00022 * (double)threads * (1 + pass->held);
    bounds->issue += issued * 2 * upload->recipe.rounds / unit_instructions;
    bounds->alone += 0.00022 * (double)threads * upload->recipe.rounds;
    /* Spills go through to the second-level cache. */
    double excess =
        likely_excess(pass_registers(model, upload, p), (double)allowed_registers(model, upload));
    double spilled = 4 * excess * (1 + excess / 43.0) * (double)lanes /
                     (double)tile_group(model->program, upload, pass);
    bounds->units += 7.8 * spilled / unit_bytes;
    bounds->memory += 1.37 * spilled / memory_bytes;
    if (pass->sends)
        add_exchange(bounds, model, upload, pass);
    if (p == upload->first_pass)
        bounds->alone +=
            memory_latency_us * (double)integer_cover(tile_turns(upload, pass),
                                                      tile_group(model->program, upload, pass));
}

/* Blocks wait if the lag is shorter than what is under way. */
static double pipeline_wait(const CostModel *model, const Upload *upload, double blocks) {
    double under_way =
        blocks * model->limits->units * (double)(upload->access->line_bytes * upload->recipe.lines);
    return 1 + 0.42 * fmax(0, 0.48 * under_way / model->lag_bytes - 1);
}

static double fourth_power(double x) {
    return x * x * x * x;
}

double cost_upload(const CostModel *model, const Upload *upload) {
    Bounds bounds = {0};
    const Problem *problem = &model->program->problem;
    int resident = cost_resident_blocks(model, upload);
    double crowded = crowding(model, upload, resident);
    add_access(&bounds, upload, SIDE_INPUT, 1, crowded);
    add_access(&bounds, upload, SIDE_OUTPUT, 1, crowded);
    if (upload->access[SIDE_SPECTRUM].line_bytes)
        add_access(&bounds, upload, SIDE_SPECTRUM,
                   fmin(1, 0.5 + (double)problem_bytes(problem, SIDE_SPECTRUM) /
                                     (double)problem_bytes(problem, SIDE_OUTPUT)),
                   crowded);
    for (int p = upload->first_pass; p < upload->first_pass + upload->pass_count; p++)
        add_pass(&bounds, model, upload, p);
    bounds.issue *= upload->line_count % upload->recipe.lines ? 1.08 : 1;
    double missed =
        fmax(0, 1 - cached_instructions / code_length(model, upload, upload->recipe.rolled));
    bounds.issue *= 1 + 0.25 * missed + 0.08 * upload->recipe.rolled;
    bounds.alone *= 1 + 0.31 * missed;

    bounds.memory *= model->memory_share * (1 + 0.058 / resident);
    /* The fit has no rounds, so they must promise a clear gain. */
    bounds.memory *= upload->recipe.rounds ? 1.1 : 1;
    double busy = fmax(bounds.issue, bounds.units);
    double alone =
        fmax(bounds.alone, busy + memory_latency_us) + 0.46 * bounds.memory + bounds.exchange;

    /* A cluster starts only once there is room for all of its blocks. */
    double idle = 6.1 * upload->recipe.cluster / (upload->recipe.cluster + 19.0) +
                  4.5 * (GROUP_UNITS * resident % tile_sharers(upload)) / GROUP_UNITS;
    double blocks = resident / (1 + idle / resident);
    if (model->pieces)
        alone *= pipeline_wait(model, upload, blocks);
    double block = sqrt(sqrt(fourth_power(bounds.memory) + fourth_power(bounds.issue) +
                             fourth_power(bounds.units) + fourth_power(alone / blocks)));
    double turns = (double)integer_cover(tile_blocks(upload) * integer_max(model->pieces, 1),
                                         model->limits->units);
    return launch_us + (turns - 1) * block + fmax(1.42 * alone, block);
}

static double cost_part(const Part *part, const Recipe *recipe, const Limits *limits) {
    CostModel model;
    const Program *program = &part->program;
    cost_prepare(&model, program, recipe, limits, part->pipeline.pieces);
    /* One kernel has the registers and the shared memory of its most demanding upload. */
    for (int u = 0; model.pieces && u < program->upload_count; u++)
        model.most_blocks = cost_resident_blocks(&model, &program->uploads[u]);
    double cost = 0;
    for (int u = 0; u < program->upload_count; u++)
        cost += cost_upload(&model, &program->uploads[u]);
    return cost;
}

double cost_lowered(const Lowered *lowered, const Limits *limits) {
    double cost = 0;
    for (const Part *part = lowered->parts; part < lowered->parts + lowered->part_count; part++)
        cost += (double)part->repeats * cost_part(part, &lowered->recipe, limits);
    double launches = (double)lowered->launches;
    cost -= lowered->recipe.overlap ? overlap_us * launches : 0;
    /* Where the host is the limit, the device's time still breaks ties. */
    return cost + 0.9 * fmax(0, host_launch_us * launches - cost);
}
