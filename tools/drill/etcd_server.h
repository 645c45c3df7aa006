/* An etcd of one member for one drill, in the working directory of the site's agent. */
#pragma once

#include <sys/types.h>

struct etcd_server {
    pid_t pid;          /* 0 if there is none */
    int peer_port, log; /* descriptors, from the start on */
};

/* Fails if there is no such program. */
int etcd_server_check(void);

/* Returns once it serves at `address`, which is a reserved port of `host`. */
int etcd_server_start(struct etcd_server *server, const char *host, const char *address);
void etcd_server_stop(struct etcd_server *server);
