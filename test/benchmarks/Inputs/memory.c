// Takes 16 MiB in the way that its argument names, and exits.

#define _GNU_SOURCE
#include <err.h>
#include <fcntl.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <unistd.h>

enum { Page = 4096, PageTableSpan = 2 << 20, Size = 16 << 20 };

static char *map(size_t Length, int Flags, int File) {
  char *Start = mmap(NULL, Length, PROT_READ | PROT_WRITE, Flags, File, 0);
  if (Start == MAP_FAILED)
    err(1, "mmap");
  return Start;
}

static int sharedFile(void) {
  int File = memfd_create("heap", 0);
  if (fallocate(File, 0, 0, Size) != 0)
    err(1, "fallocate");
  return File;
}

int main(int Argc, char **Argv) {
  const char *Way = Argc > 1 ? Argv[1] : "";
  const int Private = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
  if (strcmp(Way, "briefly") == 0) {
    char *Block = map(Size, Private | MAP_POPULATE, -1);
    // The stop for the next sample interrupts this, however late it comes.
    struct epoll_event Event;
    epoll_wait(epoll_create1(0), &Event, 1, 60000);
    munmap(Block, Size);
  } else if (strcmp(Way, "aliases") == 0) {
    int File = sharedFile();
    for (int View = 0; View < 4; ++View)
      map(Size, MAP_SHARED | MAP_POPULATE, File);
  } else if (strcmp(Way, "unmapped") == 0) {
    sharedFile();
  } else if (strcmp(Way, "page-tables") == 0) {
    // Reading maps the zero page, which is free, and needs a table.
    size_t Length = (size_t)Size / Page * PageTableSpan;
    char *Block = map(Length, Private, -1);
    madvise(Block, Length, MADV_NOHUGEPAGE);
    for (size_t Offset = 0; Offset < Length; Offset += PageTableSpan)
      (void)*(volatile char *)(Block + Offset);
  } else if (strcmp(Way, "mappings") == 0) {
    // The test puts the price of a mapping at a page.
    char *Block = map(Size, Private, -1);
    for (size_t Offset = 0; Offset < Size; Offset += (size_t)2 * Page)
      mprotect(Block + Offset, Page, PROT_NONE);
  }
  return 0;
}
