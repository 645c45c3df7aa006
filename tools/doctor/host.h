/* What every job needs of its host. Each check tries the thing itself. */
#pragma once

#include "tools/doctor/findings.h"

void check_cpus(struct findings *findings);
void check_compiler(struct findings *findings);
void check_io_uring(struct findings *findings);

/* `shortage` is how bad it is if RDMA's rings would not fit. */
void check_memlock(struct findings *findings, enum level shortage);
