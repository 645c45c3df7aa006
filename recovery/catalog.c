#include "recovery/catalog.h"

#include <fcntl.h>
#include <libpmemobj.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/files.h"

#define LAYOUT "weir catalog"

/* A node that was killed a moment ago may still hold its lock. */
#define LOCK_PATIENCE (2 * NS_PER_SECOND)

struct catalog {
    struct path path;
    int lock;
    PMEMobjpool *pool;
    PMEMoid *current; /* the pool's root: points to a struct sealed, or is null */
};

struct sealed {
    struct catalog_contents contents;
    uint64_t checksum;
};

_Static_assert(sizeof(struct catalog_contents) == 232, "stored format, and free of padding");

static uint64_t checksum_of(const struct catalog_contents *contents)
{
    return XXH3_64bits(contents, sizeof *contents);
}

/* libpmemobj's own lock would come too late to guard the pool's creation. */
static int lock_folder(struct catalog *catalog, const char *folder)
{
    catalog->lock = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (catalog->lock < 0)
        return error_errno("cannot open %s", folder);
    int64_t deadline = clock_now() + LOCK_PATIENCE;
    while (flock(catalog->lock, LOCK_EX | LOCK_NB) < 0) {
        if (errno != EWOULDBLOCK)
            return error_errno("cannot lock %s", folder);
        if (clock_now() > deadline)
            return error_set(EBUSY, "%s is in use by another running job", folder);
        usleep(2000);
    }
    return 0;
}

/* Pages are written only after a first save, so to start afresh beside them would repeat output. */
static int check_no_pages(const struct catalog *catalog, const char *folder, const char *how)
{
    int found = pagefile_exists(folder);
    if (found <= 0)
        return found;
    return error_set(EBADMSG, "%s is %s, although the folder holds snapshot pages",
                     catalog->path.text, how);
}

/* A pool whose creation was interrupted never opens, so it is made under another name. */
static int create_pool(const struct catalog *catalog, const char *folder)
{
    struct path draft;
    TRY(check_no_pages(catalog, folder, "missing"));
    TRY(path_format(&draft, "%s.new", catalog->path.text));
    unlink(draft.text);
    PMEMobjpool *pool = pmemobj_create(draft.text, LAYOUT, PMEMOBJ_MIN_POOL, 0600);
    if (!pool)
        return error_errno("cannot create %s", catalog->path.text);
    pmemobj_close(pool);
    return file_install(draft.text, catalog->path.text, folder);
}

static int open_pool(struct catalog *catalog)
{
    /* A dying process drops its locks one by one, the pool's perhaps after the folder's. */
    int64_t deadline = clock_now() + LOCK_PATIENCE;
    while (!(catalog->pool = pmemobj_open(catalog->path.text, LAYOUT)) && errno == EWOULDBLOCK &&
           clock_now() < deadline)
        usleep(2000);
    if (catalog->pool)
        catalog->current = pmemobj_direct(pmemobj_root(catalog->pool, sizeof(PMEMoid)));
    if (!catalog->current)
        return error_set(EBADMSG, "cannot open %s: %s", catalog->path.text, pmemobj_errormsg());
    return 0;
}

static int read_contents(const struct catalog *catalog, struct catalog_contents *contents)
{
    const struct sealed *sealed = pmemobj_direct(*catalog->current);
    if (!sealed || catalog->current->off > PMEMOBJ_MIN_POOL - sizeof *sealed)
        return error_set(EBADMSG, "%s is damaged", catalog->path.text);
    if (sealed->contents.version != FORMAT_VERSION)
        return error_set(EBADMSG, "%s has format version %lu, and this Weir reads version %d",
                         catalog->path.text, sealed->contents.version, FORMAT_VERSION);
    if (sealed->checksum != checksum_of(&sealed->contents))
        return error_set(EBADMSG, "%s is damaged", catalog->path.text);
    *contents = sealed->contents;
    return 0;
}

static int attach(struct catalog *catalog, const char *folder, struct catalog_contents *contents)
{
    TRY(lock_folder(catalog, folder));
    TRY(path_format(&catalog->path, "%s/catalog", folder));
    int found = path_exists(catalog->path.text);
    TRY(found);
    /* An earlier process may have died between naming a file and syncing the folder. */
    TRY(found ? path_sync(folder) : create_pool(catalog, folder));
    TRY(open_pool(catalog));
    *contents = (struct catalog_contents){ 0 };
    if (OID_IS_NULL(*catalog->current))
        return check_no_pages(catalog, folder, "empty");
    return read_contents(catalog, contents);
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

int catalog_save(struct catalog *catalog, const struct catalog_contents *contents)
{
    PMEMobjpool *pool = catalog->pool;
    struct pobj_action actions[4];
    size_t count = 0;
    struct sealed sealed = { *contents, checksum_of(contents) };

    PMEMoid next = pmemobj_reserve(pool, &actions[count++], sizeof sealed, 0);
    if (OID_IS_NULL(next))
        return error_set(EIO, "cannot update %s: %s", catalog->path.text, pmemobj_errormsg());
    /* Publishing is atomic, but does not flush what it publishes. */
    pmemobj_memcpy_persist(pool, pmemobj_direct(next), &sealed, sizeof sealed);
    pmemobj_set_value(pool, &actions[count++], &catalog->current->pool_uuid_lo, next.pool_uuid_lo);
    pmemobj_set_value(pool, &actions[count++], &catalog->current->off, next.off);
    if (!OID_IS_NULL(*catalog->current))
        pmemobj_defer_free(pool, *catalog->current, &actions[count++]);
    if (pmemobj_publish(pool, actions, count) != 0)
        return error_set(EIO, "cannot update %s: %s", catalog->path.text, pmemobj_errormsg());
    return 0;
}
