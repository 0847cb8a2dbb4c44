/* Loads a study from its files. */
#pragma once

#include "study/study.h"

/* Besides the text itself, these refuse whatever can be judged without computing: exact inference on a model that is
 * not conjugate, a discrete model of a continuous truth, discriminate without members, too few candidates for
 * repeats: false, anything past a limit. */
Study *study_load(const char *path, const StudyOptions *options, Error *error);
/* The same from another study's `files`, touching no file system. Copies what it keeps. */
Study *study_from_files(const SourceFile *files, size_t file_count, const StudyOptions *options, Error *error);
void study_free(Study *study);

/* NULL, with the nearest name in the error, if there is none. */
const Condition *study_find_condition(const Study *study, const char *name, Error *error);
