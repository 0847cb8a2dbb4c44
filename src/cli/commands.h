/* The commands. Each takes its own name as argv[0], prints its own help and errors, and returns the exit status. */
#pragma once

int run_command(int argc, char **argv);
int check_command(int argc, char **argv);
int summary_command(int argc, char **argv);
int merge_command(int argc, char **argv);
