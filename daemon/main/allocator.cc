// The daemon allocates with jemalloc. Buffers that one thread fills and another frees leave glibc's arenas at
// several times the size of what is in use.
#include <jemalloc/jemalloc.h>

// Few arenas, since each keeps free pages of its own. Those go back to the system within five seconds.
__attribute__((visibility("default"))) const char* malloc_conf = "narenas:2,dirty_decay_ms:5000";
