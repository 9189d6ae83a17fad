#include "base/parallel.h"

#include "base/integer.h"

#include <pthread.h>
#include <sched.h>

enum { MAX_THREADS = 64 };

typedef struct {
    Turns *turns;
    void *context;
    int64_t first, end;
    pthread_t thread;
    bool started;
} Share;

static void *run_share(void *argument) {
    Share *share = argument;
    share->turns(share->context, share->first, share->end);
    return NULL;
}

void parallel_for(int threads, int64_t count, Turns *turns, void *context) {
    Share shares[MAX_THREADS];
    int64_t parts = integer_min(integer_min(threads, MAX_THREADS), count);
    for (int64_t i = 0; i < parts; i++) {
        shares[i] = (Share){.turns = turns,
                            .context = context,
                            .first = count * i / parts,
                            .end = count * (i + 1) / parts};
        shares[i].started =
            i && pthread_create(&shares[i].thread, NULL, run_share, &shares[i]) == 0;
    }
    for (int64_t i = 0; i < parts; i++)
        if (shares[i].started)
            pthread_join(shares[i].thread, NULL);
        else
            run_share(&shares[i]);
}

int parallel_processors(void) {
    cpu_set_t set;
    return sched_getaffinity(0, sizeof set, &set) == 0 ? CPU_COUNT(&set) : 1;
}

int parallel_threads_for(int64_t values) {
    return values < 1 << 18 ? 1 : (int)integer_min(values >> 17, parallel_processors());
}
