/* Takes a pager's frozen pages to the page files, and into the page tables of a directory. */
#pragma once

#include "recovery/directory.h"

int write_frozen(struct pager *pager, struct pagefile *file, struct directory *directory);
