// A slab allocator, like a cache server's, that gets Oscar's protection through
// the pool API.
//
//   slab-pool         stores an item, evicts it and stores another
//   slab-pool --bug   then reads the evicted item through a stale pointer
//
// The slab reuses a chunk at once, so without -fsanitize=oscar that read gives
// the new item's secret. malloc never sees these chunks and cannot help.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __SANITIZE_OSCAR__
#include <backstop/pool.h>
#endif

enum { ChunkSize = 96, ChunkCount = 10000 };

typedef union Chunk {
  union Chunk *NextFree;
  char Bytes[ChunkSize];
} Chunk;

typedef struct {
  struct backstop_pool *Pool;
  // These point into the pool's own memory, which is always accessible.
  Chunk *Unused, *End, *Free;
} Slab;

static int slabCreate(Slab *Own) {
  *Own = (Slab){0};
#ifdef __SANITIZE_OSCAR__
  if ((Own->Pool = __backstop_pool_create(ChunkCount * sizeof(Chunk))))
    Own->Unused = __backstop_pool_memory(Own->Pool);
#else
  Own->Unused = calloc(ChunkCount, sizeof(Chunk));
#endif
  if (!Own->Unused)
    return -1;
  Own->End = Own->Unused + ChunkCount;
  return 0;
}

static void *slabAllocate(Slab *Own) {
  Chunk *Taken = Own->Free ? Own->Free : Own->Unused;
  if (Taken == Own->End)
    return NULL;
  void *Item = Taken;
#ifdef __SANITIZE_OSCAR__
  // The caller gets the same bytes under an address of their own.
  if (!(Item = __backstop_pool_lend(Own->Pool, Taken, sizeof(Chunk))))
    return NULL;
#endif
  if (Own->Free)
    Own->Free = Taken->NextFree;
  else
    ++Own->Unused;
  return Item;
}

static void slabFree(Slab *Own, void *Item) {
#ifdef __SANITIZE_OSCAR__
  // From here on, that address faults.
  Item = __backstop_pool_reclaim(Own->Pool, Item);
#endif
  Chunk *Freed = Item;
  Freed->NextFree = Own->Free;
  Own->Free = Freed;
}

static void slabDestroy(Slab *Own) {
#ifdef __SANITIZE_OSCAR__
  __backstop_pool_destroy(Own->Pool);
#else
  free(Own->End - ChunkCount);
#endif
}

static char *store(Slab *Own, const char *Text) {
  char *Item = slabAllocate(Own);
  if (!Item) {
    fputs("slab-pool: out of memory\n", stderr);
    exit(1);
  }
  snprintf(Item, ChunkSize, "%s", Text);
  return Item;
}

int main(int Argc, char **Argv) {
  const int HasBug = Argc == 2 && strcmp(Argv[1], "--bug") == 0;
  if (Argc > 1 && !HasBug) {
    fputs("usage: slab-pool [--bug]\n", stderr);
    return 2;
  }
  setvbuf(stdout, NULL, _IONBF, 0);
  Slab Cache;
  if (slabCreate(&Cache)) {
    perror("slab-pool");
    return 1;
  }

  char *Greeting = store(&Cache, "hello");
  printf("stored: %s\n", Greeting);
  slabFree(&Cache, Greeting);
  char *Secret = store(&Cache, "the password");
  if (HasBug)
    printf("evicted item: %s\n", Greeting);
  slabFree(&Cache, Secret);
  slabDestroy(&Cache);
  puts("done");
  return 0;
}
