/* A spectrogram in one kernel: it reads overlapping frames of 16-bit samples, windows them,
 * transforms them, and writes each bin's power. */
#include "common.h"

enum { FRAME = 400, HOP = 160, FRAMES = 50, BINS = FRAME / 2 + 1 };
enum { SAMPLES = FRAME + (FRAMES - 1) * HOP };

static int16_t samples[SAMPLES];
static float window[FRAME], power[FRAMES][BINS];

/* A tone of amplitude 1/2 that moves from bin 30 to bin 75, and a Hann window. */
static void record(void) {
    for (int t = 0; t < SAMPLES; t++)
        samples[t] = (int16_t)lrint(16384 * sin(2 * PI * (t < SAMPLES / 2 ? 30 : 75) * t / FRAME));
    for (int j = 0; j < FRAME; j++)
        window[j] = (float)((1 - cos(2 * PI * j / FRAME)) / 32768);
}

int main(void) {
    Session session = open_session();
    record();

    hone_problem problem = {.kind = HONE_R2C,
                            .rank = 1,
                            .length = {FRAME},
                            .batch = FRAMES,
                            .input.distance = HOP,
                            .norm = HONE_NORM_N};
    hone_options options = {
        .load = {"re = ((GLOBAL const short *)input)[offset] * data[i0];", .raw = true},
        .store = {"((GLOBAL float *)output)[index] = re * re + im * im;", .raw = true}};
    hone_buffers buffers = {.input = upload(session, samples, sizeof samples),
                            .load_data = upload(session, window, sizeof window),
                            .output = upload(session, power, sizeof power)};
    hone_plan *plan = NULL;
    hone_error error;
    require(hone_plan_create(&plan, &problem, session.queue, &options, &error) == HONE_OK &&
                hone_plan_execute(plan, &buffers, &error) == HONE_OK,
            error.message);
    download(session, buffers.output, power, sizeof power);

    for (int frame = 0; frame < FRAMES; frame += FRAMES - 1) {
        int peak = 0;
        for (int bin = 0; bin < BINS; bin++)
            peak = power[frame][bin] > power[frame][peak] ? bin : peak;
        printf("frame %d: bin %d, amplitude %.4f\n", frame, peak,
               2 * sqrt((double)power[frame][peak]));
    }
    hone_plan_destroy(plan);
    clReleaseMemObject(buffers.input.memory);
    clReleaseMemObject(buffers.load_data.memory);
    clReleaseMemObject(buffers.output.memory);
    close_session(session);
    return 0;
}
