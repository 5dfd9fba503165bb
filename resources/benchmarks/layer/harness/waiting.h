// How long the program's threads were ready to run, while their processors ran something else.
// Linux keeps that time for each thread, in nanoseconds (Documentation/scheduler/sched-stats.rst).
#pragma once

#include <dirent.h>
#include <fcntl.h>
#include <string>
#include <unistd.h>

namespace bench {
namespace {

class WaitingMeter {
  public:
    // Threads that outnumber the processors wait for each other, which says nothing about other programs, so
    // they are not followed. On a GPU only the thread that launches matters.
    void follow_threads() {
        for (const Thread &thread : threads)
            close(thread.file);
        threads.clear();
#ifdef BENCH_OPENMP
        DIR *tasks = omp_get_max_threads() <= omp_get_num_procs() ? opendir("/proc/self/task") : nullptr;
        if (!tasks)
            return;
        while (const dirent *task = readdir(tasks))
            if (task->d_name[0] != '.')
                follow(std::string("/proc/self/task/") + task->d_name + "/schedstat");
        closedir(tasks);
#else
        follow("/proc/self/schedstat");
#endif
    }

    void start() {
        start_seconds = wall_seconds();
        longest_new_wait_seconds();
    }

    void stop() {
        const double waited = longest_new_wait_seconds(), elapsed = wall_seconds() - start_seconds;
        share = waited < elapsed ? waited / elapsed : 1;
    }

    // Nothing is printed where the share is not known.
    void print() const {
        if (!threads.empty())
            printf(",\"waiting_share\":%.3f", share);
    }

  private:
    struct Thread {
        int file;
        double waited_seconds;
    };

    void follow(const std::string &path) {
        const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
        if (file >= 0)
            threads.push_back({file, 0});
    }

    // The thread that waits longest holds up the others at the end of each loop.
    double longest_new_wait_seconds() {
        double longest = 0;
        for (Thread &thread : threads) {
            char text[96] = {};
            double nanoseconds = 0;
            if (pread(thread.file, text, sizeof text - 1, 0) <= 0 ||
                sscanf(text, "%*s %lf", &nanoseconds) != 1)
                continue;
            const double waited = 1e-9 * nanoseconds - thread.waited_seconds;
            thread.waited_seconds = 1e-9 * nanoseconds;
            longest = waited > longest ? waited : longest;
        }
        return longest;
    }

    std::vector<Thread> threads;
    double start_seconds = 0, share = 0;
};

} // namespace
} // namespace bench
