#include "tests/base/support.h"

#include <ftw.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"

uint64_t test_seed(void)
{
    const char *given = getenv("WEIR_TEST_SEED");
    uint64_t seed = given ? strtoull(given, NULL, 10) : (uint64_t)clock_now();
    print_message("WEIR_TEST_SEED=%" PRIu64 "\n", seed);
    return seed;
}

void random_bytes(uint64_t *seed, void *to, size_t length)
{
    for (size_t done = 0; done < length; done += 8) {
        uint64_t word = random_next(seed);
        memcpy((char *)to + done, &word, MIN(length - done, 8));
    }
}

static struct path scratch_root;

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static void remove_scratch(void)
{
    nftw(scratch_root.text, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static struct path folder_in(const char *parent)
{
    struct path folder;
    assert_ok(path_format(&folder, "%s/weir-test-XXXXXX", parent));
    assert_non_null(mkdtemp(folder.text));
    return folder;
}

struct path scratch_folder(void)
{
    if (!scratch_root.text[0]) {
        const char *parent = getenv("TMPDIR");
        scratch_root = folder_in(parent ? parent : "/tmp");
        atexit(remove_scratch);
    }
    return folder_in(scratch_root.text);
}

struct path path_in(const struct path *folder, const char *name)
{
    struct path path;
    assert_ok(path_format(&path, "%s/%s", folder->text, name));
    return path;
}

void check_failure(int result, int errnum, const char *part, const char *file, int line)
{
    const struct error *error = error_last();
    if (result == -errnum && error->code == result && strstr(error->message, part))
        return;
    print_error("wanted %d with \"%s\", and got %d with \"%s\"\n", -errnum, part, result,
                result < 0 ? error->message : "");
    _fail(file, line);
}
