/* A figure: the series of one plot, worked out from results. */
#pragma once

#include "plots/results.h"

typedef enum {
    FIGURE_THROUGHPUT,
    FIGURE_SPEEDUP,
    FIGURE_TUNING,
    FIGURE_ERROR,
    FIGURE_CANDIDATES,
    FIGURES
} FigureKind;

typedef struct {
    const char *name;
    Source source;
    bool ratios; /* its values are, and so have a logarithmic axis and a line at 1 */
    const char *quantity, *heading, *caption;
} FigureType;

extern const FigureType figure_types[FIGURES];

enum { MAX_SERIES = 32 };

typedef struct {
    double place; /* the size, or among candidates the problem's number */
    double value;
} Dot;

typedef struct {
    const char *device, *label;
    bool guide; /* drawn as a line */
    Dot *items;
    size_t count, capacity;
} Series;

/* Guides come first, and then honefft. Its strings are those of the results. */
typedef struct {
    FigureKind kind;
    int count;
    Series series[MAX_SERIES];
    Dot least, most;
} Figure;

/* A figure may have no series. It must be freed whatever the result. */
bool figure_make(Figure *figure, const Results *results, FigureKind kind, Error *error);
void figure_free(Figure *figure);

double series_geometric_mean(const Series *series);
