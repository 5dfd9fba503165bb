// For memory that a library reads or writes on the program's behalf.
#pragma once
#include "base.h"

void report_range(uint64_t *words, uintptr_t word, bool written, uintptr_t address, size_t bytes);
