// Gives each of memcached's items an address of its own, which faults once the
// item is deleted, replaced or evicted.
//
// pools.toml renames three functions of slabs.c, and appends this file to wrap
// them. The slabs and their free lists stay in the pool's own memory.

#ifdef __SANITIZE_OSCAR__
#include <backstop/pool.h>

static struct backstop_pool *item_pool;

static void create_pool(size_t limit) {
  // The slab mover finds items by their place in a slab, not by their address.
  if (mem_base || settings.slab_reassign) {
    fputs("a pool needs -o no_slab_reassign, and neither -L nor -e\n", stderr);
    exit(EXIT_FAILURE);
  }
  // Each class may take its first page even when the limit has been reached.
  mem_avail =
      limit + (size_t)MAX_NUMBER_OF_SLAB_CLASSES * settings.slab_page_size;
  if (!(item_pool = __backstop_pool_create(mem_avail))) {
    perror("cannot create the pool");
    exit(EXIT_FAILURE);
  }
  mem_base = mem_current = __backstop_pool_memory(item_pool);
}

static void *lend(void *chunk, unsigned id) {
  void *lent = __backstop_pool_lend(item_pool, chunk, slabs_size(id));
  if (!lent)
    inner_free(chunk, 0, id);
  return lent;
}

static void *reclaim(void *lent) {
  item *head = __backstop_pool_reclaim(item_pool, lent);
  // A large item has a chain of further chunks, which are freed with it.
  if (head->it_flags & ITEM_CHUNKED)
    for (item_chunk *link = (item_chunk *)ITEM_schunk(head); link->next;
         link = link->next)
      link->next = __backstop_pool_reclaim(item_pool, link->next);
  return head;
}
#else
static void create_pool(size_t limit) {}
static void *lend(void *chunk, unsigned id) { return chunk; }
static void *reclaim(void *lent) { return lent; }
#endif

void slabs_init(size_t limit, double factor, bool preallocates,
                const uint32_t *sizes, void *external, bool reuses) {
  inner_init(limit, factor, preallocates, sizes, external, reuses);
  create_pool(limit);
}

void *slabs_alloc(size_t size, unsigned id, unsigned flags) {
  void *chunk = inner_alloc(size, id, flags);
  return chunk ? lend(chunk, id) : NULL;
}

void slabs_free(void *lent, size_t size, unsigned id) {
  inner_free(reclaim(lent), size, id);
}
