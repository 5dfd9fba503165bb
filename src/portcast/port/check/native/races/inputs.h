// A digest of the real numbers that kernels read. It must be the same in separate memory as in the host's.
#pragma once

// Appends the digest so far, and the place of the kernel that just ran, to the file $PORTCAST_INPUTS.
void note_inputs(const char *place);
