#include "tuner/rival.h"

#include "bench/library.h"

bool rival_ratio(Course *course, const Executable *executable, double *ratio, Error *error) {
    const Library *cufft = NULL;
    *ratio = 0;
    if (kind_convolves(course->trial.request.kind) ||
        !library_find("cufft", course->trial.device, &cufft, NULL))
        return true;
    Contestant rival = contestant_make(cufft, course, NULL, 0);
    rival.request.norm = HONE_NORM_NONE;
    Entrant entrants[] = {{.work = course_execute, .context = &(Runner){course, executable}},
                          {.work = cufft->execute, .context = &rival}};
    bool competes = cufft->plan(&rival, NULL);
    bool ok = !competes || course_race(course, entrants, 2, 3, 0.01, error);
    if (ok && competes)
        *ratio = entrants[1].estimate.time_us / entrants[0].estimate.time_us;
    contestant_free(&rival);
    return ok;
}
