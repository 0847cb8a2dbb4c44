/* wiener(boundary, non_decision, bias, drift) gives two responses: the choice, and the time given the choice. It is the
 * diffusion model of Ratcliff (1978), without its variation between trials. */
#pragma once

#include "family/family.h"

/* The arguments that the time holds. The first four are those that a study writes. The choice is 1 at the upper
 * boundary and 0 at the lower. The last is the logarithm of a factor on the decision time: 0, until a misfit moves it.
 */
enum {
    WIENER_BOUNDARY,
    WIENER_NON_DECISION,
    WIENER_BIAS,
    WIENER_DRIFT,
    WIENER_CHOICE,
    WIENER_LOG_STRETCH,
    WIENER_ARGUMENTS
};

extern const Family wiener_time_family;

/* The node of the log odds of the upper boundary, from the nodes of the four written arguments. */
int wiener_choice_log_odds(Builder *builder, const int *arguments);
