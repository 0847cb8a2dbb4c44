/* What the program does with files besides reading them, on every platform. On failure, errno has the cause. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Two numbers that are the same for every path to one file. */
bool file_identity(const char *path, uint64_t identity[2]);
bool is_same_file(const char *a, const char *b);

/* For writing bytes. Fails if the file exists. */
FILE *file_create(const char *path);

/* Returns once all that was written is on the disk. */
bool file_sync(FILE *file);

/* As rename does in POSIX: a file that is already there is replaced. */
bool file_replace(const char *from, const char *to);

/* For writing and reading back. It is gone once it is closed. */
FILE *file_scratch(void);
