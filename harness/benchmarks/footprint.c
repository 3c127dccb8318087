//===- footprint.c - The memory that a process really takes ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#define _GNU_SOURCE
#include "footprint.h"

#include <dirent.h>
#include <fcntl.h>
#include <search.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// The files behind shared memory, each counted once.
struct SharedFiles {
  void *Inodes;
  long Bytes;
};

static bool startsWith(const char *Text, const char *Prefix) {
  return strncmp(Text, Prefix, strlen(Prefix)) == 0;
}

static bool namesSharedMemory(const char *Name) {
  return startsWith(Name, "/memfd:") || startsWith(Name, "/dev/zero (del") ||
         startsWith(Name, "[anon_shmem:");
}

static int compareInodes(const void *Left, const void *Right) {
  return ((uintptr_t)Left > (uintptr_t)Right) -
         ((uintptr_t)Left < (uintptr_t)Right);
}

static void keepInode(void *Inode) { (void)Inode; }

static void addFile(struct SharedFiles *Files, int Folder, const char *Link) {
  struct stat File;
  if (fstatat(Folder, Link, &File, 0) != 0)
    return;
  void *Inode = (void *)File.st_ino;
  if (!tfind(Inode, &Files->Inodes, compareInodes) &&
      tsearch(Inode, &Files->Inodes, compareInodes))
    Files->Bytes += File.st_blocks * 512;
}

static void addOpenFiles(struct SharedFiles *Files, int Proc) {
  int Folder = openat(Proc, "fd", O_RDONLY | O_DIRECTORY);
  DIR *Listing = Folder < 0 ? NULL : fdopendir(Folder);
  if (!Listing)
    return;
  for (struct dirent *Entry; (Entry = readdir(Listing));) {
    char Name[32] = "";
    if (readlinkat(Folder, Entry->d_name, Name, sizeof Name - 1) > 0 &&
        namesSharedMemory(Name))
      addFile(Files, Folder, Entry->d_name);
  }
  closedir(Listing);
}

static FILE *openIn(int Proc, const char *Name) {
  int File = openat(Proc, Name, O_RDONLY);
  return File < 0 ? NULL : fdopen(File, "r");
}

// Returns the number of mappings. Only root may follow the links in map_files,
// so other users miss a file whose descriptor has been closed.
static long addMappedFiles(struct SharedFiles *Files, int Proc) {
  FILE *Maps = openIn(Proc, "maps");
  if (!Maps)
    return 0;
  long Count = 0;
  char *Line = NULL;
  size_t Capacity = 0;
  for (; getline(&Line, &Capacity, Maps) > 0; ++Count) {
    const char *Name = strpbrk(Line, "/[");
    if (!Name || !namesSharedMemory(Name))
      continue;
    char *Dash;
    unsigned long Start = strtoul(Line, &Dash, 16);
    char Link[64];
    snprintf(Link, sizeof Link, "map_files/%lx-%lx", Start,
             strtoul(Dash + 1, NULL, 16));
    addFile(Files, Proc, Link);
  }
  free(Line);
  fclose(Maps);
  return Count;
}

// Reads the start of a file. The text is empty if there is no such file.
static void readText(int Proc, const char *Name, char *Text, size_t Size) {
  FILE *File = openIn(Proc, Name);
  Text[File ? fread(Text, 1, Size - 1, File) : 0] = '\0';
  if (File)
    fclose(File);
}

static long bytesAfter(const char *Text, const char *Label) {
  const char *Found = strstr(Text, Label);
  return Found ? strtol(Found + strlen(Label), NULL, 10) * 1024 : 0;
}

long footprint(pid_t Process, long BytesPerMapping) {
  char Text[8192];
  snprintf(Text, sizeof Text, "/proc/%d", Process);
  int Proc = open(Text, O_RDONLY | O_DIRECTORY);
  if (Proc < 0)
    return 0;
  readText(Proc, "smaps_rollup", Text, sizeof Text);
  long Bytes = bytesAfter(Text, "\nPss:");
  long SharedAndMapped = bytesAfter(Text, "\nPss_Shmem:");
  readText(Proc, "status", Text, sizeof Text);
  Bytes += bytesAfter(Text, "\nVmPTE:");

  struct SharedFiles Files = {NULL, 0};
  Bytes += addMappedFiles(&Files, Proc) * BytesPerMapping;
  addOpenFiles(&Files, Proc);
  if (Files.Bytes > SharedAndMapped)
    Bytes += Files.Bytes - SharedAndMapped;
  tdestroy(Files.Inodes, keepInode);
  close(Proc);
  return Bytes;
}
