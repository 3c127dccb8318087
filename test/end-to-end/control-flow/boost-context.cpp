// Boost.Context fibres: switched, moved to another thread, and destroyed while
// suspended, which unwinds them.
//
// REQUIRES: boost-context
// RUN: %compare_cxx %s -O2 -lboost_context | FileCheck %s

#include "Inputs/nest.h"

#include <boost/context/fiber.hpp>
#include <pthread.h>

using boost::context::fiber;

static fiber Resumer, Fibre;
static long Total;

static void yield() { Resumer = std::move(Resumer).resume(); }
static void resume() { Fibre = std::move(Fibre).resume(); }

SUBJECT static void cleanUp() {
  Total += 1000;
  ATTACK();
}

SUBJECT static void changesThread() {
  Total += nest(20, yield);
  ATTACK_FROM_CALLEE();
}

static fiber fibreBody(fiber &&Caller) {
  struct Guard {
    ~Guard() { cleanUp(); }
  } Local;
  Resumer = std::move(Caller);
  changesThread();
  for (;;)
    Total += nest(100, yield);
}

static void *resumeOnThread(void *) {
  nest(2, resume);
  return nullptr;
}

int main() {
  Fibre = fiber(fibreBody);
  nest(3, resume);
  pthread_t Thread;
  REQUIRE(pthread_create(&Thread, nullptr, resumeOnThread, nullptr) == 0);
  REQUIRE(pthread_join(Thread, nullptr) == 0);
  nest(5, resume);
  Fibre = fiber();
  printf("total %ld\n", Total);
  // CHECK: total 1120
}
