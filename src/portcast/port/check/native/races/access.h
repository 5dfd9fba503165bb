// The kinds of access, as the plugin passes them to the race detector.
#pragma once

typedef enum { READ, WRITE, ATOMIC } Access;
