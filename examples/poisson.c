/* Solves -laplace(u) = f in the unit cube, on cell centres. The walls across x and z are insulating
 * (du/dn = 0), so u is a cosine series there. Those across y are grounded (u = 0): a sine series.
 * Each term is an eigenfunction, and the forward transform divides by its eigenvalue as it stores.
 */
#include "common.h"

enum { NX = 24, NY = 20, NZ = 30 };

static float field[NX][NY][NZ];

/* u = exp(cos(pi x)) sin(2 pi y) cos(3 pi z), and the f that belongs to it. */
static double solution(int i, int j, int k, double *source) {
    double x = PI * (i + 0.5) / NX;
    double u = exp(cos(x)) * sin(2 * PI * (j + 0.5) / NY) * cos(3 * PI * (k + 0.5) / NZ);
    *source = PI * PI * (cos(x) - sin(x) * sin(x) + 4 + 9) * u;
    return u;
}

int main(void) {
    Session session = open_session();
    double source = 0;
    for (int i = 0; i < NX * NY * NZ; i++) {
        solution(i / NZ / NY, i / NZ % NY, i % NZ, &source);
        field[i / NZ / NY][i / NZ % NY][i % NZ] = (float)source;
    }

    hone_problem there;
    hone_problem back;
    hone_options divide = {.store.source =
                               "re /= 9.8696044f * (i0 * i0 + (i1 + 1) * (i1 + 1) + i2 * i2);"};
    hone_buffers buffers = {.input = upload(session, field, sizeof field)};
    hone_plan *forward = NULL;
    hone_plan *backward = NULL;
    hone_error error;
    require(!hone_problem_parse("dct2xdst2xdct2:24x20x30:inplace", &there, &error) &&
                !hone_problem_parse("dct3xdst3xdct3:24x20x30:inplace:norm=n", &back, &error) &&
                !hone_plan_create(&forward, &there, session.queue, &divide, &error) &&
                !hone_plan_create(&backward, &back, session.queue, NULL, &error) &&
                !hone_plan_execute(forward, &buffers, &error) &&
                !hone_plan_execute(backward, &buffers, &error),
            error.message);
    download(session, buffers.input, field, sizeof field);

    double squares = 0;
    for (int i = 0; i < NX * NY * NZ; i++)
        squares += pow((double)field[i / NZ / NY][i / NZ % NY][i % NZ] -
                           solution(i / NZ / NY, i / NZ % NY, i % NZ, &source),
                       2);
    printf("error against the analytic solution: %.7f\n", sqrt(squares / (NX * NY * NZ)));
    hone_plan_destroy(forward);
    hone_plan_destroy(backward);
    clReleaseMemObject(buffers.input.memory);
    close_session(session);
    return 0;
}
