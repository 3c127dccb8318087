//===- launch.c - Run one program and report what it used -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   launch REPORT CPU SECONDS [NAME=VALUE]... PROGRAM [ARGUMENT]...
//
// A child's peak resident size starts at that of the process that forked it, so
// the harness, which is larger than many of its programs, cannot measure them
// itself. REPORT receives the wait status, CPU microseconds and peak kilobytes.
// The program is killed after SECONDS, on SIGTERM, and if the harness dies.
//
//===----------------------------------------------------------------------===//

#define _GNU_SOURCE
#include <err.h>
#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LaunchFailure = 125 };

static _Noreturn void runProgram(int Cpu, char **Words) {
  cpu_set_t Cpus;
  CPU_ZERO(&Cpus);
  CPU_SET(Cpu, &Cpus);
  if (sched_setaffinity(0, sizeof Cpus, &Cpus) != 0)
    err(LaunchFailure, "cannot pin to CPU %d", Cpu);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // The program's path is absolute, which tells it from an assignment.
  for (; Words[1] && **Words != '/'; ++Words)
    putenv(*Words);
  execv(*Words, Words);
  err(LaunchFailure, "cannot run %s", *Words);
}

static long microseconds(struct timeval Time) {
  return Time.tv_sec * 1000000 + Time.tv_usec;
}

int main(int Argc, char **Argv) {
  if (Argc < 5)
    errx(LaunchFailure, "usage: launch REPORT CPU SECONDS PROGRAM...");
  prctl(PR_SET_PDEATHSIG, SIGKILL);

  sigset_t Awaited;
  sigset_t Original;
  sigemptyset(&Awaited);
  sigaddset(&Awaited, SIGCHLD);
  sigaddset(&Awaited, SIGTERM);
  sigprocmask(SIG_BLOCK, &Awaited, &Original);

  pid_t Child = fork();
  if (Child < 0)
    err(LaunchFailure, "fork");
  if (Child == 0) {
    sigprocmask(SIG_SETMASK, &Original, NULL);
    runProgram((int)strtol(Argv[2], NULL, 10), Argv + 4);
  }

  struct timespec Limit = {.tv_sec = strtol(Argv[3], NULL, 10)};
  struct rusage Usage;
  int Status;
  pid_t Ended;
  while ((Ended = wait4(Child, &Status, WNOHANG, &Usage)) == 0) {
    int Signal = sigtimedwait(&Awaited, NULL, &Limit);
    int TimedOut = Signal < 0 && errno == EAGAIN;
    if (TimedOut)
      warnx("the program ran for over %s seconds", Argv[3]);
    if (TimedOut || Signal == SIGTERM)
      kill(Child, SIGKILL);
  }
  if (Ended < 0)
    err(LaunchFailure, "wait4");

  // The kernel only estimates how time divides into user and system time. Their
  // sum is exact.
  long Time = microseconds(Usage.ru_utime) + microseconds(Usage.ru_stime);
  FILE *Report = fopen(Argv[1], "w");
  if (!Report ||
      fprintf(Report, "%d %ld %ld\n", Status, Time, Usage.ru_maxrss) < 0 ||
      fclose(Report) != 0)
    err(LaunchFailure, "cannot write %s", Argv[1]);
  return 0;
}
