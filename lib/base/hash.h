/* xxHash, compiled into the library in one place. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* XXH3, 64 bits. Its values are the same on every machine. */
uint64_t ppr_hash(const void *bytes, size_t length, uint64_t seed);
