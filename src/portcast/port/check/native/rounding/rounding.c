// Arithmetic that rounds up or down at random, the nearer way more often, so that it has no bias. An exact
// result stays exact. $PORTCAST_ROUNDING is the seed; without it, as in a build, nothing changes.
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define EXPORTED __attribute__((visibility("default")))

static uint64_t state;

__attribute__((constructor)) static void start(void) {
    const char *seed = getenv("PORTCAST_ROUNDING");
    state = seed ? 0x9e3779b97f4a7c15u * atoll(seed) : 0;
}

// From 0 to 1, by a linear congruential generator with the constants of Knuth's MMIX.
static inline double chance(void) {
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (int64_t)(state >> 11) * 0x1p-53;
}

// `error` is what the nearest number lacks of the exact result.
#define ROUNDED(Real, Bits)                                                                                  \
    static inline Real rounded_##Real(Real nearest, double error) {                                          \
        if (!state || error == 0 || !isfinite(error) || !isnormal(nearest))                                  \
            return nearest;                                                                                  \
        Bits bits;                                                                                           \
        Real both[2] = {nearest};                                                                            \
        memcpy(&bits, &nearest, sizeof bits);                                                                \
        bits += 2 * ((error > 0) == (nearest > 0)) - 1;                                                      \
        memcpy(&both[1], &bits, sizeof bits);                                                                \
        return both[chance() * fabs((double)both[1] - nearest) < fabs(error)];                               \
    }
ROUNDED(float, int32_t)
ROUNDED(double, int64_t)

static inline float narrowed(double exact) { return rounded_float(exact, exact - (float)exact); }

EXPORTED float portcast_add_float(float a, float b) { return narrowed((double)a + b); }
EXPORTED float portcast_subtract_float(float a, float b) { return narrowed((double)a - b); }
EXPORTED float portcast_multiply_float(float a, float b) { return narrowed((double)a * b); }
EXPORTED float portcast_divide_float(float a, float b) { return narrowed((double)a / b); }

// The error is that of Knuth's TwoSum.
static inline double added(double a, double b) {
    const double sum = a + b, part = sum - a;
    return rounded_double(sum, (a - (sum - part)) + (b - part));
}

EXPORTED double portcast_add_double(double a, double b) { return added(a, b); }
EXPORTED double portcast_subtract_double(double a, double b) { return added(a, -b); }
EXPORTED double portcast_multiply_double(double a, double b) {
    return rounded_double(a * b, fma(a, b, -(a * b)));
}
EXPORTED double portcast_divide_double(double a, double b) {
    return rounded_double(a / b, fma(-(a / b), b, a) / b);
}
