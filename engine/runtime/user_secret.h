/* A secret for a user's clusters that takes no set-up where the hosts share the home folder. */
#pragma once

#include "base/buffer.h"
#include "base/notice.h"

/* Appends WEIR_SECRET, or else ~/.config/weir/secret, which is made if it is missing. */
int user_secret(struct buffer *secret, const struct notices *notices);
