#include "base/guard.h"

#include <search.h>
#include <stdint.h>
#include <stdlib.h>

static _Thread_local Guard *current;

static int compare_addresses(const void *a, const void *b) {
    return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

static void keep_block(void *block) {
    (void)block;
}

void guard_enter(Guard *guard) {
    current = guard;
}

void guard_leave(void) {
    current = NULL;
}

void guard_free_blocks(Guard *guard) {
    tdestroy(guard->blocks, free);
    guard->blocks = NULL;
}

void guard_forget_blocks(Guard *guard) {
    tdestroy(guard->blocks, keep_block);
    guard->blocks = NULL;
}

void guard_note_allocated(void *block) {
    if (current && block && !tsearch(block, &current->blocks, compare_addresses)) {
        free(block);
        guard_escape();
    }
}

void guard_note_freed(void *block) {
    if (current && block)
        tdelete(block, &current->blocks, compare_addresses);
}

void guard_escape(void) {
    Guard *guard = current;
    current = NULL;
    if (guard)
        longjmp(guard->resume, 1);
}
