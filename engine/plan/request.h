/* A request is a problem as the caller states it. This completes its defaults and checks it. */
#pragma once

#include "base/error.h"
#include "engine/plan/lattice.h"

typedef hone_problem Request;

/* Only a convolution has the third. */
typedef enum { SIDE_INPUT, SIDE_OUTPUT, SIDE_SPECTRUM, SIDES } Side;

/* The most elements that one side may hold or span. */
#define REQUEST_MAX_ELEMENTS (INT64_C(1) << 40)

/* Fills in every default: batch, axes, each axis's kind, strides and distances. Afterwards the
 * kind is C2C, R2C, C2R, PER_AXIS, CONV or RCONV, and flags that have no effect are off. */
bool request_complete(const Request *given, Request *complete, Error *error);

/* The rest take a complete request. */

bool request_transforms(const Request *request, int axis);
int request_halved_axis(const Request *request);                     /* -1 if there is none */
int64_t request_length(const Request *request, Side side, int axis); /* that exists in memory */
bool request_is_cut(const Request *request, Side side);              /* padded, or cropped */
Side request_last_side(const Request *request);
int64_t request_points(const Request *request); /* in one transform */
const hone_layout *request_layout(const Request *request, Side side);
void request_dense_strides(const Request *request, Side side, int64_t *stride);
int64_t request_dense_distance(const Request *request, Side side);

/* The elements of one side, without the offset. */
Lattice request_lattice(const Request *request, Side side);

/* The arrays that a side has: 2 if it is planar, else 1. */
int request_planes(const Request *request, Side side);

/* The numbers that a side's offset skips in each plane. */
int64_t request_start(const Request *request, Side side);

/* Numbers in one plane of a side's buffer, offset included: up to its last element, or `rounded`
 * up to whole rows and batch items. In place, both sides give what the buffer needs. */
int64_t request_numbers(const Request *request, Side side, bool rounded);

hone_kind kind_inverse(hone_kind kind);
bool kind_is_real(hone_kind kind, Side side);
bool kind_is_trigonometric(hone_kind kind);
bool kind_convolves(hone_kind kind);
bool kind_is_halved(hone_kind kind); /* it has a half spectrum */

/* The elements that a side has along an axis of this kind and length, unless it is cut. */
int64_t kind_length(hone_kind kind, Side side, int64_t n);

/* Numbers that one element takes in one plane: 2 if complex and interleaved, else 1. */
int kind_element_numbers(hone_kind kind, bool planar, Side side);

/* The factor that a transform of this length and its inverse gain together. */
int64_t kind_round_trip(hone_kind kind, int64_t n);

int precision_bytes(hone_precision precision);
