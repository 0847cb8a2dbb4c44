#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef _WIN32
/* The program's manifest makes UTF-8 its code page, so these calls take names as they are. */
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

/* Here stat gives every file the same number. */
bool file_identity(const char *path, uint64_t identity[2]) {
    int descriptor = open(path, O_RDONLY);
    if (descriptor < 0)
        return false;
    BY_HANDLE_FILE_INFORMATION file = {0};
    bool known = GetFileInformationByHandle((HANDLE)_get_osfhandle(descriptor), &file);
    close(descriptor);
    identity[0] = file.dwVolumeSerialNumber;
    identity[1] = (uint64_t)file.nFileIndexHigh << 32 | file.nFileIndexLow;
    return known;
}

FILE *file_create(const char *path) {
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_BINARY, S_IREAD | S_IWRITE);
    return descriptor < 0 ? NULL : fdopen(descriptor, "wb");
}

bool file_sync(FILE *file) {
    return fflush(file) == 0 && !ferror(file) && _commit(fileno(file)) == 0;
}

bool file_replace(const char *from, const char *to) {
    if (MoveFileExA(from, to, MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH))
        return true;
    errno = EACCES;
    return false;
}

/* Here tmpfile would write to the top of the drive, which only an administrator may. */
FILE *file_scratch(void) {
    char folder[MAX_PATH + 1], path[MAX_PATH + 1];
    errno = EACCES;
    return GetTempPathA(sizeof folder, folder) && GetTempFileNameA(folder, "alb", 0, path) ? fopen(path, "w+bTD")
                                                                                           : NULL;
}
#else
bool file_identity(const char *path, uint64_t identity[2]) {
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    identity[0] = (uint64_t)status.st_dev;
    identity[1] = status.st_ino;
    return true;
}

FILE *file_create(const char *path) {
    return fopen(path, "wxe");
}

bool file_sync(FILE *file) {
    return fflush(file) == 0 && !ferror(file) && fsync(fileno(file)) == 0;
}

bool file_replace(const char *from, const char *to) {
    return rename(from, to) == 0;
}

FILE *file_scratch(void) {
    return tmpfile();
}
#endif

bool is_same_file(const char *a, const char *b) {
    uint64_t first[2], second[2];
    return file_identity(a, first) && file_identity(b, second) && memcmp(first, second, sizeof first) == 0;
}
