#include "store/seal.h"

#include <endian.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"

static const char MARK[] = "ALBSEAL1";
enum { MOST_EXTENTS = 256, CHUNK_BYTES = 1 << 16 };

size_t seal_size(size_t extent_count) {
    return extent_count * sizeof(FileExtent) + sizeof(uint64_t) + sizeof(SealEnd);
}

static uint64_t file_size(int descriptor) {
    struct stat facts;
    return fstat(descriptor, &facts) == 0 ? (uint64_t)facts.st_size : 0;
}

static bool read_at(int descriptor, uint64_t offset, void *bytes, size_t size) {
    return pread(descriptor, bytes, size, (off_t)offset) == (ssize_t)size;
}

static bool write_at(int descriptor, uint64_t offset, const void *bytes, size_t size) {
    return pwrite(descriptor, bytes, size, (off_t)offset) == (ssize_t)size;
}

static bool digest_between(int descriptor, uint64_t from, uint64_t to, crypto_generichash_state *state) {
    unsigned char chunk[CHUNK_BYTES];
    for (; from < to; from += CHUNK_BYTES) {
        size_t size = smaller(CHUNK_BYTES, to - from);
        if (!read_at(descriptor, from, chunk, size))
            return false;
        crypto_generichash_update(state, chunk, size);
    }
    return true;
}

/* Covers the list of extents too, as it stands in the file. */
static bool digest_around(int descriptor, const FileExtent *extents, size_t count, SealEnd *end) {
    crypto_generichash_state state;
    (void)!sodium_init();
    crypto_generichash_init(&state, NULL, 0, sizeof end->digest);
    uint64_t from = 0;
    for (size_t i = 0; i < count; i++) {
        if (!digest_between(descriptor, from, extents[i].offset, &state))
            return false;
        from = extents[i].offset + extents[i].size;
    }
    return digest_between(descriptor, from, file_size(descriptor) - sizeof *end, &state) &&
           crypto_generichash_final(&state, end->digest, sizeof end->digest) == 0;
}

static int by_offset(const void *left, const void *right) {
    uint64_t a = ((const FileExtent *)left)->offset, b = ((const FileExtent *)right)->offset;
    return (a > b) - (a < b);
}

bool seal_write(int descriptor, FileExtent *extents, size_t count) {
    qsort(extents, count, sizeof *extents, by_offset);
    uint64_t list[2 * MOST_EXTENTS + 1], size = file_size(descriptor);
    for (size_t i = 0; i < count; i++) {
        list[2 * i] = htole64(extents[i].offset);
        list[2 * i + 1] = htole64(extents[i].size);
    }
    list[2 * count] = htole64(count);
    SealEnd end;
    memcpy(end.mark, MARK, sizeof end.mark);
    return write_at(descriptor, size - seal_size(count), list, seal_size(count) - sizeof end) &&
           digest_around(descriptor, extents, count, &end) && write_at(descriptor, size - sizeof end, &end, sizeof end);
}

bool seal_read_end(int descriptor, SealEnd *end) {
    return read_at(descriptor, file_size(descriptor) - sizeof *end, end, sizeof *end) &&
           memcmp(end->mark, MARK, sizeof end->mark) == 0;
}

SealState seal_check(int descriptor) {
    SealEnd stored, found;
    if (!seal_read_end(descriptor, &stored))
        return SEAL_ABSENT;
    uint64_t size = file_size(descriptor), count = 0;
    FileExtent extents[MOST_EXTENTS];
    if (!read_at(descriptor, size - seal_size(0), &count, sizeof count))
        return SEAL_BROKEN;
    count = le64toh(count);
    if (count > MOST_EXTENTS || !read_at(descriptor, size - seal_size(count), extents, count * sizeof *extents))
        return SEAL_BROKEN;
    for (size_t i = 0; i < count; i++)
        extents[i] = (FileExtent){le64toh(extents[i].offset), le64toh(extents[i].size)};
    bool same = digest_around(descriptor, extents, count, &found) &&
                memcmp(found.digest, stored.digest, sizeof found.digest) == 0;
    return same ? SEAL_INTACT : SEAL_BROKEN;
}
