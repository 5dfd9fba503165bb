// Runs that never end, one for each word. Each step prints its number, so that the steps can be counted.
#include <errno.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { N = 1 << 16 };
double u[N], v[N], scratch[64], last;
long steps = 1L << 40;

static void smooth(double *to, const double *from) {
    for (int i = 1; i < N - 1; i++) // smooth
        to[i] = 0.5 * (from[i - 1] + from[i + 1]) + 1;
}

static __attribute__((noinline)) void step(long t) {
    smooth(v, u);
    smooth(u, v);
    printf("%ld\n", t);
}

static __attribute__((noinline)) void dump(void) {
    for (int i = 0; i < N; i++)
        last += sqrt(fabs(u[i]) + last);
}

static void counted(void) {
    double *a = u, *b = v;
    for (long t = 0; t < steps; t++) { // counted
        for (int i = 1; i < N - 1; i++)
            b[i] = 0.5 * (a[i - 1] + a[i + 1]) + 1;
        double *old = a;
        a = b, b = old;
        printf("%ld\n", t);
    }
}

static void one_line(void) {
    // clang-format off
    for (long t = 0; t < steps; t++) step(t); // one_line
    // clang-format on
}

static void test_last(void) {
    long t = 0;
    do { // test_last
        step(t++);
    } while (u[1] > 0);
}

static void test_midway(void) {
    long t = 0;
    while (1) { // test_midway
        smooth(v, u);
        if (v[1] < 0)
            break;
        smooth(u, v);
        printf("%ld\n", t++);
    }
}

static void jumps(void) {
    long t = 0;
again:
    step(t++); // jumps
    if (u[1] > 0)
        goto again;
}

static void alternating(void) {
    for (long t = 0; t < steps; t += 3) { // alternating
        if (t % 2)
            smooth(u, v);
        else
            smooth(v, u);
        printf("%ld\n", t / 3);
    }
}

static __attribute__((noinline)) void advance(long first, long end) {
    for (long t = first; t < end; t++) // warmed_up
        step(t);
}

static void warmed_up(void) {
    advance(-2, 0);
    advance(0, steps);
}

static void commands(void) {
    for (long command = 0; command < steps; command++) {
        if (command < 50 && u[0] == 0)
            continue;
        for (long t = 0; t < steps; t++) // commands
            step(t);
    }
}

static void own_traps(void) {
    sigset_t all;
    sigfillset(&all);
    signal(SIGTRAP, SIG_DFL);
    sigprocmask(SIG_BLOCK, &all, NULL);
    for (long t = 0; t < steps; t++) // own_traps
        step(t);
}

static void output(void) {
    for (long t = 0; t < steps; t++) { // output
        step(t);
        if (t % 1000 == 999)
            dump();
    }
}

static void set_up(void) {
    for (volatile long spins = 0; spins % 1000000 || clock() < CLOCKS_PER_SEC / 5; spins++)
        ;
    for (long t = 0; t < steps; t++) // set_up
        step(t);
}

static void read_afterwards(void) {
    errno = 0;
    for (long t = 0; t < steps; t++) {
        for (int i = 0; i < N; i += 64) { // scratch
            for (int k = 0; k <= i / 64 % 64; k++)
                scratch[k] = u[i + k] + 1;
            for (int k = 0; k <= i / 64 % 64; k++)
                v[i + k] = scratch[i / 64 % 64 - k];
        }
        for (int i = 0; i < N; i++) // maths
            u[i] = log(v[i] + 2);
    }
    printf("%g %d\n", scratch[40], errno);
}

static void items(void) {
    for (long item = 0; item < steps; item++) { // items
        double sum = 0;
        for (int i = 0; i < N; i++)
            sum += u[i] * item;
        for (int i = 0; i < N; i++)
            sum += v[i] * item;
        last += sum;
    }
}

static void rows(void) {
    double *table = malloc(sizeof *table << 28);
    for (long row = 0; row < 1 << 24; row++) {
        for (int i = 0; i < 16; i++)
            table[16 * row + i] = rand();
        for (int i = 0; i < 4000; i++)
            last = sin(last + table[16 * row]);
    }
}

static void slow_steps(void) {
    for (long t = 0; t < steps; t++) { // slow_steps
        for (clock_t end = clock() + CLOCKS_PER_SEC / 8; clock() < end;)
            smooth(v, u);
        smooth(u, v);
    }
}

static void leaf(void) {
    for (long i = 0; i < steps; i++) // leaf
        last = sin(last + i);
}

static void in_place(void) {
    for (long t = 0; t < steps; t++)
        for (int i = 0; i < N; i++)
            u[i] = 0.5 * u[i] + 1;
}

#define FORM(name)                                                                                           \
    if (!strcmp(words[1], #name))                                                                            \
    name()

int main(int count, char **words) {
    steps = count > 2 ? atol(words[2]) : steps;
    FORM(counted);
    FORM(one_line);
    FORM(test_last);
    FORM(test_midway);
    FORM(jumps);
    FORM(alternating);
    FORM(warmed_up);
    FORM(commands);
    FORM(own_traps);
    FORM(output);
    FORM(set_up);
    FORM(read_afterwards);
    FORM(items);
    FORM(rows);
    FORM(slow_steps);
    FORM(leaf);
    FORM(in_place);
}
