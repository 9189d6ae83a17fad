/* A molecular-dynamics grid, there and back, on the caller's OpenCL queue. */
#include "grid.h"

static Grid charges, spectrum, returned;

int main(void) {
    Session session = open_session();

    /* Once, at the start of the run. */
    hone_plan *forward = NULL;
    hone_plan *backward = NULL;
    hone_error error;
    require(hone_plan_create(&forward, &there, session.queue, NULL, &error) == HONE_OK &&
                hone_plan_create(&backward, &back, session.queue, NULL, &error) == HONE_OK,
            error.message);

    /* At each step. A real code would weigh the spectrum where this one fetches it. */
    spread_charges(charges);
    hone_buffers buffers = {.input = upload(session, charges, sizeof(Grid))};
    require(hone_plan_execute(forward, &buffers, &error) == HONE_OK, error.message);
    download(session, buffers.input, spectrum, sizeof(Grid));
    require(hone_plan_execute(backward, &buffers, &error) == HONE_OK, error.message);
    download(session, buffers.input, returned, sizeof(Grid));
    report(charges, spectrum, returned);
    printf("recipe: %s\n", hone_plan_describe(forward).reason);

    hone_plan_destroy(forward);
    hone_plan_destroy(backward);
    clReleaseMemObject(buffers.input.memory);
    close_session(session);
    return 0;
}
