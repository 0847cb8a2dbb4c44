/* For the rest of a file, schedules before registers are allocated, which interleaves the long chains of several
 * vectors. It would spill the sums of a loop. Include it first. */
#pragma once

#ifndef __clang__
#pragma GCC optimize("schedule-insns", "sched-pressure", "fp-contract=fast")
#endif
