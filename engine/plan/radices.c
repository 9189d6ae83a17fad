#include "engine/plan/radices.h"

#include <math.h>

enum { MAX_DIVISORS = 4096 };

static bool is_radix_of(int64_t n, int64_t radix, const RadixRules *rules) {
    return n % radix == 0 && (!rules->coprime || integer_gcd(radix, n / radix) == 1);
}

/* The largest radix that divides n; a prime beyond the composite limit stands alone. */
static int64_t largest_radix(int64_t n, const RadixRules *rules) {
    for (int64_t radix = integer_min(n, rules->radix); radix > 1; radix--)
        if (is_radix_of(n, radix, rules))
            return radix;
    return integer_least_prime(n);
}

static int stages_needed(int64_t n, const RadixRules *rules) {
    int count = 0;
    for (; n > 1; count++)
        n /= largest_radix(n, rules);
    return count;
}

static int pick_radix(int64_t n, int stages, const RadixRules *rules, Random *random) {
    double even = pow((double)n, 1.0 / stages);
    int64_t best = largest_radix(n, rules);
    double best_score = HUGE_VAL;
    for (int64_t radix = 2; radix <= integer_min(n, rules->radix); radix++) {
        if (!is_radix_of(n, radix, rules) || stages_needed(n / radix, rules) >= stages ||
            (radix == n && stages > 1))
            continue;
        double score = fabs(log((double)radix / even) - 0.01);
        if (random)
            score = (rules->wild ? 0 : 0.7 * score) + random_unit(random);
        if (score < best_score) {
            best_score = score;
            best = radix;
        }
    }
    return (int)best;
}

int radices_split(int64_t n, RadixRules rules, uint32_t seed, int *radices, int most) {
    Random random = {seed};
    RadixRules any = rules;
    any.coprime = false;
    int stages = stages_needed(n, &any) + (seed && random_chance(&random, 0.2));
    rules.coprime &= stages_needed(n, &rules) <= stages && seed % 4 != 1;
    int count = 0;
    do {
        if (count == most)
            return 0;
        int radix =
            pick_radix(n, (int)integer_max(stages - count, 1), &rules, seed ? &random : NULL);
        int at = count++;
        for (; at && (seed ? random_chance(&random, 0.5) : radices[at - 1] < radix); at--)
            radices[at] = radices[at - 1];
        radices[at] = radix;
        n /= radix;
    } while (n > 1);
    return count;
}

int radices_real(int64_t n, int unit, const RadixRules *rules, uint32_t rank) {
    int radices[MAX_RADIX];
    double scores[MAX_RADIX];
    uint32_t count = 0;
    for (int radix = 2; radix <= integer_min(n / 2, MAX_RADIX); radix++) {
        if (n % radix || radix % unit || integer_greatest_prime(radix) > 2L * rules->prime ||
            (radix > 2 * rules->radix && integer_least_prime(radix / unit) < radix / unit))
            continue;
        /* A smooth rest first, then the fewest stages, then butterflies that take equal work. */
        int64_t rest = n / radix;
        int stages = stages_needed(rest, rules);
        double score = 100 * (integer_greatest_prime(rest) > rules->prime) + 10 * stages +
                       fabs(log(radix / 1.6) - log((double)rest) / stages);
        uint32_t at = count++;
        for (; at && scores[at - 1] > score; at--) {
            scores[at] = scores[at - 1];
            radices[at] = radices[at - 1];
        }
        scores[at] = score;
        radices[at] = radix;
    }
    return count ? radices[rank % count] : 0;
}

static int list_divisors(int64_t n, int64_t limit, int64_t *divisors) {
    int count = 1;
    divisors[0] = 1;
    while (n > 1) {
        int64_t p = integer_least_prime(n);
        for (int known = count, from = 0; n % p == 0; n /= p, from = known, known = count)
            for (int i = from; i < known && count < MAX_DIVISORS; i++)
                if (divisors[i] <= limit / p)
                    divisors[count++] = divisors[i] * p;
    }
    return count;
}

int64_t radices_piece(int64_t n, int64_t extra, int64_t room, int64_t later, Random *random,
                      bool wild) {
    int64_t divisors[MAX_DIVISORS];
    int count = list_divisors(n, room, divisors);
    double total = (double)n * (double)extra;
    double log_later = log((double)integer_max(later, 2));
    int64_t best = 1;
    double best_score = HUGE_VAL;
    for (int i = 1; i < count; i++) {
        /* Fewest uploads first; then tiles that are equally full. */
        double rest = log(total / (double)divisors[i]);
        double uploads = ceil(rest / log_later - 1e-9);
        double fullness = log((double)divisors[i] / (double)room);
        double score =
            100 * uploads + (uploads > 0 ? fabs(fullness - (rest / uploads - log_later)) : 0);
        if (random)
            score = (wild ? 0 : score) + 2 * random_unit(random);
        if (score < best_score) {
            best_score = score;
            best = divisors[i];
        }
    }
    return best;
}

double radices_butterfly_cost(int64_t radix) {
    double cost = 0;
    for (int64_t p = 1; radix > 1; radix /= p) {
        p = integer_least_prime(radix);
        cost += p == 2 ? 2.3 : (double)p + 1.3;
    }
    return cost;
}

double radices_transform_cost(int64_t n, const RadixRules *rules) {
    const double exchange = 14; /* a twiddle, and a trip through shared memory */
    return radices_butterfly_cost(n) + exchange * stages_needed(n, rules);
}

int64_t radices_padding(int64_t least, const RadixRules *rules, uint32_t seed) {
    Random random = {seed};
    int64_t best = 0;
    double best_cost = HUGE_VAL;
    for (int64_t odd = 1; odd < integer_min(2 * least, 1200); odd += 2) {
        if (integer_greatest_prime(odd) > integer_min(13, rules->prime))
            continue;
        int64_t n = odd;
        while (n < least)
            n *= 2;
        double cost = (double)n * radices_transform_cost(n, rules);
        if (seed)
            cost *= 1 + (rules->wild ? 2 : 0.4) * random_unit(&random);
        if (cost < best_cost) {
            best_cost = cost;
            best = n;
        }
    }
    return best;
}
