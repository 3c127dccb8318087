//===- Starting.cpp - The cost of a new thread or process -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// These measure the runtime rather than the instrumentation. The work happens
// in another task, so they report wall-clock time.
//
//===----------------------------------------------------------------------===//

#include <benchmark/benchmark.h>

#include <filesystem>
#include <spawn.h>
#include <string>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

static void threadCreation(benchmark::State &State) {
  while (State.KeepRunning()) {
    // The string gives the thread a protected frame, and so a shadow page.
    std::thread([] {
      std::string Text(100, ' ');
      benchmark::DoNotOptimize(Text);
    }).join();
  }
}
BENCHMARK(threadCreation)->Name("thread-creation")->UseRealTime();

// Runs Empty.c, which is built with the same flags and lies beside this
// program.
static void processStart(benchmark::State &State) {
  std::string Path = std::filesystem::read_symlink("/proc/self/exe");
  Path += "-empty";
  char *Argv[] = {Path.data(), nullptr};
  while (State.KeepRunning()) {
    pid_t Child;
    int Status;
    if (posix_spawn(&Child, Argv[0], nullptr, nullptr, Argv, environ) != 0 ||
        waitpid(Child, &Status, 0) != Child || Status != 0) {
      State.SkipWithError(("cannot run " + Path).c_str());
      break;
    }
  }
}
BENCHMARK(processStart)->Name("process-start")->UseRealTime();
