/* albatross fit: real observations in, the posterior and the next input out. */
#pragma once

/* argv[0] is "fit". Returns an exit status. */
int fit_command(int argc, char **argv);
