/* pool.h - Oscar's protection for a custom allocator
 *
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
 *
 * An allocator that cuts chunks from a pool's memory lends each one out under a
 * new address, and reclaims it before reusing it. A use of that address then
 * faults, in every mode. Valid as C89 and C++. The functions exist only with
 * -fsanitize=oscar, and are thread-safe.
 */

#ifndef BACKSTOP_POOL_H
#define BACKSTOP_POOL_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)
/* NOLINTBEGIN(readability-identifier-naming): a C interface. */

struct backstop_pool;

/* Makes a pool of Size zeroed bytes, which take memory only once touched. The
 * child of a fork gets a copy. Returns null and sets errno on failure. */
struct backstop_pool *__backstop_pool_create(size_t Size);

/* The start of the pool's memory, which is aligned to a page. The allocator may
 * use it at any time, as for free lists. */
void *__backstop_pool_memory(const struct backstop_pool *Pool);

/* Returns a new address for the Size bytes at Chunk, which lie in the pool's
 * memory. It keeps the chunk's alignment, up to a page. Returns null and sets
 * errno on failure. */
void *__backstop_pool_lend(struct backstop_pool *Pool, void *Chunk,
                           size_t Size);

/* Makes Object, which was lent, inaccessible, and returns its chunk. A second
 * call is reported as a double free. */
void *__backstop_pool_reclaim(struct backstop_pool *Pool, void *Object);

/* Reclaims all that is still lent, and frees the pool. Pool may be null. */
void __backstop_pool_destroy(struct backstop_pool *Pool);

/* NOLINTEND(readability-identifier-naming) */
#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif /* BACKSTOP_POOL_H */
