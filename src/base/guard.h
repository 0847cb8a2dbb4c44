/* Lets the library outlive a lack of memory, which would otherwise end the program that it is part of.
 *
 * While a thread is under a guard, the guard lists every block that is allocated, and a failed allocation jumps to
 * `resume`. Whatever was being built is then half made, so it is given up whole, by freeing the listed blocks. */
#pragma once

#include <setjmp.h>

/* Starts zeroed. */
typedef struct {
    jmp_buf resume; /* set it before each guard_enter; the thread has left the guard when it arrives there */
    void *blocks;   /* a tree of <search.h> */
} Guard;

void guard_enter(Guard *guard);
void guard_leave(void);

/* Empty the list. The first frees its blocks; the second leaves them to their owners. */
void guard_free_blocks(Guard *guard);
void guard_forget_blocks(Guard *guard);

/* For the allocator. They do nothing outside a guard. Every free under a guard must be reported. */
void guard_note_allocated(void *block);
void guard_note_freed(void *block);
void guard_escape(void);
