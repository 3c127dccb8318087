// Hundreds of libraries, each with its own runtime, add their hooks and their
// filters of signals to the executable's tables, and take them out again.
//
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %backstop_clang -I%root/test/Inputs -O2 -fsanitize=splitstack %s -o host
// RUN: %clang_shadowstack %traditional -static-libsan -O2 -fPIC -shared -DLIBRARY %s -o library.so
//
// This layout keeps each library's state in static thread-local storage.
// RUN: env GLIBC_TUNABLES=glibc.rtld.optional_static_tls=262144 BACKSTOP_OPTIONS=symbolize=0 \
// RUN:   not --crash ./host 2>&1 | FileCheck %s
// CHECK: loaded twice
// CHECK: ERROR: Backstop: return-address-mismatch

#define _GNU_SOURCE
#include "hijack.h"
#include "require.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/sendfile.h>

#ifdef LIBRARY
void __backstop_claim_signal_v1(int Signal, bool (*Filter)(void *, void *));

static volatile int *Calls;

static bool count(void *Info, void *Context) {
  ++*Calls;
  return !Info && !Context;
}

void start(volatile int *Counter) {
  Calls = Counter;
  __backstop_claim_signal_v1(SIGTRAP, count);
}

void attack(void) { hijack(); }
#else
enum { Count = 300 };
static void *Libraries[Count];
static volatile int Calls;

static void handle(int Signal) { Calls += Signal == SIGTRAP; }

static void requireFilters(int Filters) {
  Calls = 0;
  raise(SIGTRAP);
  REQUIRE(Calls == Filters + 1);
}

static void loadAll(void) {
  for (int I = 0; I < Count; ++I) {
    char Name[32];
    snprintf(Name, sizeof(Name), "./copy%d.so", I);
    int From = open("library.so", O_RDONLY), To = creat(Name, 0700);
    REQUIRE(sendfile(To, From, NULL, 1 << 30) > 0);
    REQUIRE(!close(From) && !close(To));
    REQUIRE((Libraries[I] = dlopen(Name, RTLD_NOW)) && !unlink(Name));
    void (*Start)(volatile int *) = dlsym(Libraries[I], "start");
    Start(&Calls);
  }
  requireFilters(Count);
}

int main(void) {
  signal(SIGTRAP, handle);
  loadAll();
  for (int I = 0; I < Count; ++I) {
    REQUIRE(!dlclose(Libraries[I]));
    requireFilters(Count - 1 - I);
  }
  loadAll();
  puts("loaded twice");
  fflush(stdout);
  void (*Attack)(void) = dlsym(Libraries[Count - 1], "attack");
  Attack();
  return 0;
}
#endif
