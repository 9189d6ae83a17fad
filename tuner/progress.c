#include "tuner/progress.h"

#include "base/clock.h"
#include "base/csv.h"
#include "base/file.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define CLEAR_LINE "\r\033[K"

void progress_start(Progress *progress, const char *label, size_t total, double end) {
    *progress = (Progress){.label = label,
                           .terminal = !*label && isatty(STDERR_FILENO),
                           .total = total,
                           .started = clock_seconds(),
                           .end = end};
}

static int count_candidates(const Session *session, CandidateState state) {
    int count = 0;
    for (size_t i = 0; i < session->search.tried.count; i++)
        count += session->search.tried.items[i].state == state;
    return count;
}

void progress_watch(const Session *session, void *context) {
    enum { WIDTH = 16 };
    Progress *progress = context;
    double now = clock_seconds();
    if (!progress->terminal || now < progress->drawn + 0.2)
        return;
    progress->drawn = now;
    double rest = fmax(session->deadline - now, 0);
    double each = progress->done ? (session->deadline - progress->budget - progress->started) /
                                       (double)progress->done
                                 : progress->budget;
    double left = fmax(
        0, fmin(rest + each * (double)(progress->total - progress->done - 1), progress->end - now));
    double share = ((double)progress->done + 1 - rest / progress->budget) / (double)progress->total;
    char bar[WIDTH + 1] = "";
    memset(bar, '#', (size_t)(WIDTH * fmin(fmax(share, 0), 1)));
    char line[256];
    snprintf(line, sizeof line, "[%-*s] %zu/%zu, %d:%02d left, %d timed: %s", WIDTH, bar,
             progress->done + 1, progress->total, (int)left / 60, (int)left % 60,
             count_candidates(session, CANDIDATE_TIMED), spelling_format(&session->request).text);
    struct winsize size = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    fprintf(stderr, CLEAR_LINE "%.*s", (size.ws_col ? size.ws_col : 80) - 1, line);
}

void progress_report(Progress *progress, const Session *session, const Error *error) {
    Spelling problem = spelling_format(&session->request);
    char head[HONE_PROBLEM_TEXT + 128];
    snprintf(head, sizeof head, "%s%s[%zu/%zu] %s", progress->terminal ? CLEAR_LINE : "",
             progress->label, ++progress->done, progress->total, problem.text);
    if (error) {
        fprintf(stderr, "%s: failed: %s\n", head, error->message);
        return;
    }
    fprintf(stderr, "%s: %.2f us; %d recipes timed, %d rejected, in %.1f s\n", head,
            session->winner_us, count_candidates(session, CANDIDATE_TIMED),
            count_candidates(session, CANDIDATE_FAILED),
            clock_seconds() - session->deadline + progress->budget);
    if (session->default_us == 0) {
        fprintf(stderr, "%s: the default recipe failed in %s\n", head,
                session->search.tried.items->reason);
        text_print(&progress->table, "%-44s %12s %12.2f\n", problem.text, "failed",
                   session->winner_us);
        return;
    }
    double gain = session->default_us / session->winner_us;
    progress->log_gains += log(gain);
    progress->gains++;
    text_print(&progress->table, "%-44s %12.2f %12.2f %7.2fx\n", problem.text, session->default_us,
               session->winner_us, gain);
}

void progress_finish(Progress *progress) {
    if (progress->table.length)
        printf("%s%-*s %12s %12s %8s\n%s", progress->label, 44 - (int)strlen(progress->label),
               "problem", "default us", "tuned us", "gain", text_string(&progress->table));
    if (progress->gains > 1)
        printf("%-70s %7.2fx\n", "geometric mean", exp(progress->log_gains / progress->gains));
    fflush(stdout);
    text_free(&progress->table);
}

bool progress_start_trace(const char *path, Error *error) {
    static const char header[] =
        "problem,device,candidate,status,time_us,error,model_us,uploads,recipe,reason\n";
    char start[sizeof header] = "";
    int file = file_lock(path, error);
    if (file < 0)
        return false;
    ssize_t known = pread(file, start, sizeof header - 1, 0);
    bool ok = known > 0 ? strcmp(start, header) == 0 ||
                              FAIL(error, HONE_FILE_ERROR, "%s exists and is not a trace", path)
                        : file_write(file, path, header, sizeof header - 1, error);
    close(file);
    return ok;
}

void progress_trace(const Session *session, Text *rows) {
    for (int i = 0; (size_t)i < session->search.tried.count; i++) {
        const Candidate *candidate = &session->search.tried.items[i];
        bool timed = candidate->state == CANDIDATE_TIMED;
        if (candidate->state == CANDIDATE_WAITING)
            continue;
        csv_put(rows, spelling_format(&session->request).text, ',');
        csv_put(rows, session->crew->device.identity.name, ',');
        text_print(rows, "%d,%s,", i,
                   !timed                 ? "rejected"
                   : i == session->winner ? "winner"
                                          : "timed");
        text_print(rows, timed ? "%.2f,%.3g," : ",,", candidate->time_us, candidate->accuracy.l2);
        text_print(rows, "%.2f,%d,", candidate->model_us, candidate->recipe.upload_count);
        Text recipe = {0};
        recipe_describe(&candidate->recipe, &recipe);
        csv_put(rows, text_string(&recipe), ',');
        text_free(&recipe);
        csv_put(rows, candidate->reason, '\n');
    }
}
