/* Namespaces have no names here, so each ends with its last process, and none is left behind. */
#pragma once

#include <sys/types.h>

/* Enters a new one of this CLONE_NEW kind; without privileges, as root of a new user namespace. */
int namespace_make(int kind);

/* Enters the user namespace of that process, so that the two may share devices. */
int namespace_join_users(pid_t pid);
