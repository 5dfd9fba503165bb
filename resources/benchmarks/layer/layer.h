// The benchmarks' layer: see docs/contributing/benchmarks.md. The build is serial unless BENCH_OPENMP,
// BENCH_CUDA or BENCH_HIP is defined. No C++ library header is included, because the suite is compiled many
// times over.
#pragma once

#include "interface.h"

#if defined(BENCH_GPU)
#include "gpu_loops.h"
#elif defined(BENCH_OPENMP)
#include "openmp.h"
#else
#include "serial.h"
#endif

#if !defined(__CUDACC__) && !defined(__HIP__)
// <math.h> alone takes longer to compile than a benchmark does.
extern "C" {
double sqrt(double) noexcept;
double exp(double) noexcept;
double log(double) noexcept;
double pow(double, double) noexcept;
double sin(double) noexcept;
double cos(double) noexcept;
double fabs(double) noexcept;
float sqrtf(float) noexcept;
float expf(float) noexcept;
float logf(float) noexcept;
float sinf(float) noexcept;
float fabsf(float) noexcept;
}
#endif

// One repetition is one trip of this loop. What comes before it is set-up, and is never timed.
#define REPEAT for (bool bench_more = bench::again(); bench_more; bench_more = bench::again())

// A zeroed host array. It is a macro so that the profiler sees each array allocated at its own line.
#define ARRAY(type, count)                                                                                   \
    static_cast<type *>(bench::adopt(malloc(sizeof(type) * (count)), (count), bench::element_of<type>()))

namespace bench {

inline void place_each(Role) {}

template <class T, class... Rest> inline void place_each(Role role, T *&array, Rest *&...rest) {
    array = static_cast<T *>(place(array, role));
    place_each(role, rest...);
}

// These end an array's set-up. They repoint it to the device, so from then on only parallel loops may use it.
template <class... T> inline void inputs(T *&...arrays) { place_each(Role::input, arrays...); }
template <class... T> inline void outputs(T *&...arrays) { place_each(Role::output, arrays...); }
template <class... T> inline void updated(T *&...arrays) { place_each(Role::updated, arrays...); }
template <class... T> inline void scratch(T *&...arrays) { place_each(Role::scratch, arrays...); }

// Fill a whole array with seeded values in [low, high).
template <class T> inline T *uniform(T *array, double low, double high) {
    fill(array, low, high, false);
    return array;
}

// Positive and within 3% of `level`.
template <class T> inline T *smooth(T *array, double level = 0.1) {
    return uniform(array, 0.97 * level, 1.03 * level);
}

// As `smooth`, with a fair coin for each sign.
template <class T> inline T *random_sign(T *array, double level = 0.1) {
    fill(array, 0.97 * level, 1.03 * level, true);
    return array;
}

template <class T> inline void exchange(T &a, T &b) {
    const T first = a;
    a = b;
    b = first;
}

template <class T> LOOP_FUNCTION T smaller(T a, T b) { return b < a ? b : a; }
template <class T> LOOP_FUNCTION T larger(T a, T b) { return b > a ? b : a; }

} // namespace bench

using namespace bench;
