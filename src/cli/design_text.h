/* `albatross check --design NAME`, which needs no study. */
#pragma once

#include <stdbool.h>

bool design_text_is_asked_for(int argc, char **argv);
/* Returns the exit status. */
int design_text_command(int argc, char **argv);
