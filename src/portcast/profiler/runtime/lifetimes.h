// Where arrays begin and end: declarations, scopes, and the program's malloc and free.
#pragma once
#include "records.h"

// For a site that declares a variable, ends its scope, or hands a pointer to a library.
void note_lifetime(Site *site, uintptr_t address, size_t bytes);
