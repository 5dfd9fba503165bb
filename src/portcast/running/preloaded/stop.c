// Once a run has been cut short, what its script would start next ends at once. That may take hours too.
#include "../guard/guard.h"
#include "stop.h"

#include <errno.h>

__attribute__((constructor)) static void end_if_stopped(void) {
    const int program_errno = errno;
    if (getenv("PORTCAST_STOP") && has_any_stopped())
        end_process();
    errno = program_errno;
}
