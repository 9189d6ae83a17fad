/* Layouts in shared memory. Each dim's stride gets a small pad, chosen by simulating the bank
 * conflicts of every pass that touches the layout. One request serves 128 bytes, so 32, 16 or 8
 * consecutive threads compete for as many banks of one element each. */
#include "engine/kernel/generator.h"

#include "base/integer.h"

#include <math.h>
#include <string.h>

enum { REQUEST_BYTES = 128, SAMPLED_THREADS = 128, MAX_SAMPLES = 6, PADDED_DIMS = 8 };

/* Where the first threads of a pass go: their coordinates in the layout's fastest dims. */
typedef struct {
    int threads;
    double weight;
    int at[SAMPLED_THREADS][PADDED_DIMS];
    int64_t beyond[SAMPLED_THREADS]; /* stands for the coordinates in the other dims */
} Sample;

typedef struct {
    const Program *program;
    int64_t size[MAX_DIMS];
    Layout *layout;
    int dims;    /* that can be padded */
    int banks;   /* of one element */
    bool paired; /* neighbouring reals may be one access */
    int slices;  /* of the slowest dim, of which one is stored at a time */

    int count;
    Sample samples[MAX_SAMPLES];
    int pad[PADDED_DIMS]; /* in elements, before each dim */
} Simulation;

static void add_sample(Simulation *simulation, const Pass *pass, int stored_at, int threads,
                       double weight) {
    if (simulation->count == MAX_SAMPLES)
        return;
    Sample *sample = &simulation->samples[simulation->count++];
    const Dims *dims = &simulation->layout->dims;
    int64_t work = dims_product(&pass->work, simulation->size);
    *sample = (Sample){.threads = (int)integer_min(integer_min(threads, work), SAMPLED_THREADS),
                       .weight = weight};
    /* With a dense layout, an address can be taken apart into coordinates. */
    int64_t stride[MAX_DIMS];
    Layout dense = *simulation->layout;
    dense.real = true;
    layout_pack(&dense, simulation->size);
    layout_carry(&dense, &simulation->program->steps, stored_at,
                 stored_at == pass->first ? pass->core : pass->push, stride);
    for (int t = 0; t < sample->threads; t++) {
        int64_t address = 0;
        for (int64_t i = 0, rest = t; i < pass->work.count;
             rest /= simulation->size[pass->work.item[i++]])
            address += rest % simulation->size[pass->work.item[i]] * stride[pass->work.item[i]];
        for (int d = 0; d < simulation->dims; address /= simulation->size[dims->item[d++]])
            sample->at[t][d] = (int)(address % simulation->size[dims->item[d]]);
        sample->beyond[t] = address;
    }
}

/* Sets the layout's strides from the pads, and returns the numbers that it takes. */
static int64_t apply_pads(const Simulation *simulation) {
    Layout *layout = simulation->layout;
    int unit = layout->real ? 1 : 2;
    int64_t numbers = unit;
    int64_t last = 0;
    for (int d = 0; d < layout->dims.count; d++) {
        Dim dim = layout->dims.item[d];
        layout->stride[dim] = numbers + (d < simulation->dims ? simulation->pad[d] * unit : 0);
        int slices = d + 1 == layout->dims.count ? simulation->slices : 1;
        last += (integer_cover(simulation->size[dim], slices) - 1) * layout->stride[dim];
        numbers = simulation->size[dim] * layout->stride[dim];
    }
    return last + unit;
}

/* The requests that one group of threads takes. Only threads that agree in all dims from `known` on
 * are counted against each other, since those dims have no pad yet. */
static int count_requests(const Simulation *simulation, const Sample *sample, int first,
                          int known) {
    const Layout *layout = simulation->layout;
    int end = (int)integer_min(first + simulation->banks, sample->threads);
    int64_t bank[REQUEST_BYTES / 4];
    int most = 1;
    for (int t = first; t < end; t++) {
        int64_t address = 0;
        int64_t others = sample->beyond[t];
        for (int d = 0; d < simulation->dims; d++)
            if (d < known)
                address += sample->at[t][d] * layout->stride[layout->dims.item[d]];
            else
                others = others * simulation->size[layout->dims.item[d]] + sample->at[t][d];
        bank[t - first] =
            (address >> !layout->real & (simulation->banks - 1)) + others * simulation->banks;
        int same = 0;
        for (int other = 0; other <= t - first; other++)
            same += bank[other] == bank[t - first];
        most = same > most ? same : most;
    }
    return most;
}

static double conflicts(const Simulation *simulation, int known) {
    double cost = 0;
    for (const Sample *sample = simulation->samples;
         sample < simulation->samples + simulation->count; sample++) {
        int requests = 0;
        for (int first = 0; first < sample->threads; first += simulation->banks)
            requests += count_requests(simulation, sample, first, known);
        cost +=
            sample->weight * requests / (double)integer_cover(sample->threads, simulation->banks);
    }
    return cost;
}

/* Returns the cost with the best pad. Memory counts too: it decides how many blocks
 * share a unit. */
static double choose_pad(Simulation *simulation, int d, int known, int64_t room) {
    double least = (double)dims_product(&simulation->layout->dims, simulation->size) *
                   (simulation->layout->real ? 1 : 2) / simulation->slices;
    int best = 0;
    double best_cost = HUGE_VAL;
    for (int pad = 0; pad < simulation->banks; pad++) {
        simulation->pad[d] = pad;
        int64_t numbers = apply_pads(simulation);
        if (numbers > room)
            break;
        double cost = conflicts(simulation, known) + 2 * (double)numbers / least;
        /* Reals are often read in pairs, which an odd stride would split. */
        cost += simulation->paired && pad % 2 ? 0.1 : 0;
        if (cost < best_cost) {
            best_cost = cost;
            best = pad;
        }
    }
    simulation->pad[d] = best;
    return best_cost;
}

static int64_t pad_layout(Simulation *simulation, int64_t room) {
    memset(simulation->pad, 0, sizeof simulation->pad);
    for (int d = 1; d < simulation->dims; d++)
        choose_pad(simulation, d, d + 1, room);
    for (int d = 1; d + 1 < simulation->dims; d++)
        choose_pad(simulation, d, simulation->dims, room);
    return apply_pads(simulation);
}

int64_t banks_lay_out(const Program *program, const Upload *upload, int64_t room, Layout *layouts) {
    const Pass *passes = &program->passes[upload->first_pass];
    int threads = upload->recipe.threads;
    Simulation simulation = {.program = program};
    memcpy(simulation.size, program->steps.size, sizeof simulation.size);

    int64_t most = 0;
    for (int p = 0, reader = 1; p + 1 < upload->pass_count; p = reader++) {
        simulation.size[DIM_LINE] = tile_lines(upload, passes[p + 1].phase);
        Layout *layout = simulation.layout = &layouts[p];
        int rounds = upload->recipe.rounds;
        *layout = (Layout){.place = PLACE_SHARED, .real = passes[p].real_result || rounds};
        simulation.paired = layout->real && !rounds;
        simulation.slices = tile_slices(upload, &passes[p]);
        for (int i = 0; i < passes[p].result.count; i++)
            if (simulation.size[passes[p].result.item[i]] > 1)
                dims_add(&layout->dims, passes[p].result.item[i]);
        simulation.dims = (int)integer_min(layout->dims.count, PADDED_DIMS);
        simulation.banks =
            REQUEST_BYTES / problem_real_bytes(&program->problem) / (layout->real ? 1 : 2);
        simulation.count = 0;

        if (!passes[p].sends)
            add_sample(&simulation, &passes[p], passes[p].end, threads, 1);
        for (; reader + 1 < upload->pass_count && !passes[reader].held; reader++)
            add_sample(&simulation, &passes[reader], passes[reader].first, threads, 2);
        add_sample(&simulation, &passes[reader], passes[reader].first, threads, 1);
        most = integer_max(most, pad_layout(&simulation, room));
        for (int kept = p + 1; kept < reader; kept++)
            layouts[kept] = *layout;
    }
    return most;
}
