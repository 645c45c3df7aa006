#include "recovery/catalog.h"

#include <fcntl.h>
#include <libpmem.h>
#include <libpmemobj.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/files.h"
#include "recovery/folder.h"

#define LAYOUT "weir catalog"

struct catalog {
    struct path path;
    int lock;
    PMEMobjpool *pool;
    PMEMoid *current; /* the pool's root: points to the sealed contents, or is null */
};

/* Pages are written only after a first save, so to start afresh beside them would repeat output. */
static int check_no_pages(const char *folder, const char *how)
{
    int found = pagefile_exists(folder);
    if (found <= 0)
        return found;
    return error_set(EBADMSG, "%s/catalog is %s, although the folder holds snapshot pages", folder,
                     how);
}

int catalog_exists(const char *folder)
{
    struct path path;
    TRY(path_format(&path, "%s/catalog", folder));
    int found = path_exists(path.text);
    if (found)
        return found;
    TRY(path_format(&path, "%s/" IMPORT_DRAFT, folder));
    TRY(found = path_exists(path.text));
    if (found)
        return error_set(
            EBADMSG, "%s/catalog is missing, because an import was cut short; repeat it", folder);
    return check_no_pages(folder, "missing");
}

/* A pool whose creation was interrupted never opens, so it is made under another name. */
static int create_pool(const struct catalog *catalog, const char *folder)
{
    struct path draft;
    TRY(path_format(&draft, "%s.new", catalog->path.text));
    unlink(draft.text);
    PMEMobjpool *pool = pmemobj_create(draft.text, LAYOUT, PMEMOBJ_MIN_POOL, 0600);
    if (!pool)
        return error_errno("cannot create %s", catalog->path.text);
    pmemobj_close(pool);
    return file_install(draft.text, catalog->path.text, folder);
}

/* libpmemobj trusts the file's header for its size, and would be killed by SIGBUS. */
static int check_size(const struct catalog *catalog, const char *file)
{
    struct stat status;
    if (stat(file, &status) < 0)
        return error_errno("cannot open %s", catalog->path.text);
    if (status.st_size != PMEMOBJ_MIN_POOL)
        return error_set(EBADMSG, "%s is damaged: it has %jd bytes, not %zu", catalog->path.text,
                         (intmax_t)status.st_size, PMEMOBJ_MIN_POOL);
    return 0;
}

/* `file` is the catalog or a copy of it. */
static int open_pool(struct catalog *catalog, const char *file)
{
    TRY(check_size(catalog, file));
    /* A dying process drops its locks one by one, the pool's perhaps after the folder's. */
    int64_t deadline = clock_now() + LOCK_PATIENCE;
    while (!(catalog->pool = pmemobj_open(file, LAYOUT)) && errno == EWOULDBLOCK &&
           clock_now() < deadline)
        usleep(2000);
    if (catalog->pool)
        catalog->current = pmemobj_direct(pmemobj_root(catalog->pool, sizeof(PMEMoid)));
    if (!catalog->current)
        return error_set(EBADMSG, "cannot open %s: %s", catalog->path.text, pmemobj_errormsg());
    return 0;
}

static int read_contents(const struct catalog *catalog, const char *folder,
                         struct catalog_contents *contents)
{
    if (OID_IS_NULL(*catalog->current)) {
        *contents = (struct catalog_contents){ 0 };
        return check_no_pages(folder, "empty");
    }
    const char *bytes = pmemobj_direct(*catalog->current);
    if (!bytes || catalog->current->off >= PMEMOBJ_MIN_POOL)
        return error_set(EBADMSG, "%s is damaged", catalog->path.text);
    return contents_unseal(contents, bytes, PMEMOBJ_MIN_POOL - catalog->current->off,
                           catalog->path.text);
}

static int attach(struct catalog *catalog, const char *folder, struct catalog_contents *contents)
{
    /* libpmemobj's own lock would come too late to guard the pool's creation. */
    catalog->lock = folder_lock(folder);
    TRY(catalog->lock);
    TRY(path_format(&catalog->path, "%s/catalog", folder));
    int found = catalog_exists(folder);
    TRY(found);
    /* An earlier process may have died between naming a file and syncing the folder. */
    TRY(found ? path_sync(folder) : create_pool(catalog, folder));
    /* Or within a publish, whose log libpmemobj will replay as though it were durable. */
    TRY(path_sync(catalog->path.text));
    TRY(open_pool(catalog, catalog->path.text));
    return read_contents(catalog, folder, contents);
}

struct catalog *catalog_open(const char *folder, struct catalog_contents *contents)
{
    struct catalog *catalog = calloc(1, sizeof *catalog);
    if ((catalog ? attach(catalog, folder, contents) : error_no_memory()) < 0) {
        catalog_close(catalog);
        return NULL;
    }
    return catalog;
}

void catalog_close(struct catalog *catalog)
{
    if (!catalog)
        return;
    if (catalog->pool)
        pmemobj_close(catalog->pool);
    if (catalog->lock >= 0)
        close(catalog->lock);
    free(catalog);
}

/*
 * Publishing is atomic, but does not flush what it publishes. This is not left to libpmemobj, which
 * would abort: a disk that has failed shows it here first.
 */
static int persist(const struct catalog *catalog, void *to, const struct sealed_contents *sealed)
{
    memcpy(to, sealed->bytes, sealed->length);
    if (pmem_is_pmem(to, sealed->length))
        pmem_persist(to, sealed->length);
    else if (pmem_msync(to, sealed->length) < 0)
        return error_errno("cannot sync %s", catalog->path.text);
    return 0;
}

int catalog_save(struct catalog *catalog, const struct catalog_contents *contents)
{
    PMEMobjpool *pool = catalog->pool;
    struct pobj_action actions[4];
    size_t count = 0;
    struct sealed_contents sealed;
    contents_seal(contents, &sealed);

    /* Always of the largest size, so that the pool's one size class cannot fragment. */
    PMEMoid next = pmemobj_reserve(pool, &actions[count++], sizeof sealed.bytes, 0);
    if (OID_IS_NULL(next))
        return error_set(EIO, "cannot update %s: %s", catalog->path.text, pmemobj_errormsg());
    if (persist(catalog, pmemobj_direct(next), &sealed) < 0) {
        pmemobj_cancel(pool, actions, count);
        return error_code();
    }
    pmemobj_set_value(pool, &actions[count++], &catalog->current->pool_uuid_lo, next.pool_uuid_lo);
    pmemobj_set_value(pool, &actions[count++], &catalog->current->off, next.off);
    if (!OID_IS_NULL(*catalog->current))
        pmemobj_defer_free(pool, *catalog->current, &actions[count++]);
    if (pmemobj_publish(pool, actions, count) != 0)
        return error_set(EIO, "cannot update %s: %s", catalog->path.text, pmemobj_errormsg());
    return 0;
}

static int copy_into(int to, const char *path)
{
    int from = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t copied = from < 0 ? -1 : 1;
    while (copied > 0)
        copied = sendfile(to, from, NULL, PMEMOBJ_MIN_POOL);
    int result = copied < 0 ? error_errno("cannot read %s", path) : 0;
    if (from >= 0)
        close(from);
    return result;
}

/*
 * An open pool's header names the NVDIMM that it is on, and libpmemobj takes a copy that is
 * elsewhere for the victim of an unsafe shutdown. It has no switch for that, but renews a record
 * that is blank. The record is outside the header's checksum.
 */
static int forget_device(int copy)
{
    enum { SHUTDOWN_STATE_AT = 4024 };
    static const char blank[64];
    if (pwrite(copy, blank, sizeof blank, SHUTDOWN_STATE_AT) < 0)
        return error_errno("cannot copy a catalog");
    return 0;
}

static int read_copy(struct catalog *catalog, int copy, const char *folder,
                     struct catalog_contents *contents)
{
    struct path file;
    TRY(path_format(&catalog->path, "%s/catalog", folder));
    TRY(path_format(&file, "/proc/self/fd/%d", copy));
    TRY(check_size(catalog, catalog->path.text));
    TRY(copy_into(copy, catalog->path.text));
    TRY(forget_device(copy));
    TRY(open_pool(catalog, file.text));
    return read_contents(catalog, folder, contents);
}

/* libpmemobj locks a pool and writes to it as it opens it. */
int catalog_peek(const char *folder, struct catalog_contents *contents)
{
    struct catalog catalog = { 0 };
    int copy = memfd_create("weir-catalog", MFD_CLOEXEC);
    if (copy < 0)
        return error_errno("cannot copy the catalog of %s", folder);
    int result = read_copy(&catalog, copy, folder, contents);
    if (catalog.pool)
        pmemobj_close(catalog.pool);
    close(copy);
    return result;
}
