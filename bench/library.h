/* The libraries that the benchmark times, behind one small table. */
#pragma once

#include "check/course.h"

typedef struct {
    Course *course;
    const hone_options *options;
    void *plan;
    char note[32]; /* such as where the recipe came from */
} Contestant;

typedef struct {
    const char *name;
    bool transforms;
    /* Fails with HONE_UNSUPPORTED if the library cannot do the course's problem on its device. */
    bool (*plan)(Contestant *contestant, Error *error);
    Work *execute; /* on the course's buffers; its context is the Contestant */
    void (*destroy)(Contestant *contestant);
} Library;

extern const Library library_honefft, library_honefft_default, library_copy, library_cufft;
