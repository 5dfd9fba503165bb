#include <openacc.h>

static inline bool has_device(void) { return acc_get_device_type() != acc_device_host; }
static inline int device_number(void) { return acc_get_device_num(acc_get_device_type()); }
static inline bool is_present(char *byte) { return acc_is_present(byte, 1); }
static inline char *device_address(char *byte) { return acc_deviceptr(byte); }

static inline void run_a_kernel(void) {
    int cells[2];
#pragma acc parallel loop copyout(cells)
    for (int i = 0; i < 2; i++)
        cells[i] = i;
    (void)cells;
}
