/* The library is linked with --wrap=free, which sends its own calls of free here, and no one else's. */
#include "base/guard.h"

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker fixes these names. */
void __real_free(void *block);
void __wrap_free(void *block);

void __wrap_free(void *block) {
    guard_note_freed(block);
    __real_free(block);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
