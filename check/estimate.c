/* On an H200, a kernel's samples fall into two groups 2 us apart, and a median jumps from one to
 * the other. So this takes a mean, but first pulls outliers in towards the median. */
#include "check/estimate.h"

#include "base/array.h"

#include <math.h>

Estimate estimate_from(double *samples, int count) {
    double median = array_median(samples, (size_t)count);
    double distances[ESTIMATE_MAX_SAMPLES];
    for (int i = 0; i < count; i++)
        distances[i] = fabs(samples[i] - median);
    double reach = fmax(0.05 * median, 3 * array_median(distances, (size_t)count));
    double sum = 0;
    double squares = 0;
    for (int i = 0; i < count; i++) {
        double deviation = fmax(-reach, fmin(samples[i] - median, reach));
        sum += deviation;
        squares += deviation * deviation;
    }
    double variance = fmax(0, squares - sum * sum / count) / (count - 1);
    return (Estimate){median + sum / count, sqrt(variance / count)};
}
