//===- launch.c - Run one program and report what it used -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   launch REPORT CPUS SECONDS MAPPING GATE [NAME=VALUE]... PROGRAM [WORD]...
//
// A child's peak resident size starts at that of the process that forked it, so
// the harness, which is larger than many of its programs, cannot measure them
// itself. REPORT receives the wait status, CPU and elapsed microseconds, peak
// resident bytes and the peak footprint. The program is killed after SECONDS,
// on SIGTERM, and if the harness dies.
//
// MAPPING is what a mapping costs the kernel, in bytes. Unless it is 0, the
// program is stopped again and again to sample its footprint, and is traced so
// that it also stops as it exits. The times of such a run mean nothing.
//
// GATE is "-", or the descriptors "READ,WRITE" of a pipe that several launchers
// share. Their programs all start when the last of them is ready.
//
//===----------------------------------------------------------------------===//

#define _GNU_SOURCE
#include "footprint.h"

#include <err.h>
#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { LaunchFailure = 125, Million = 1000000 };

struct Sampler {
  long BytesPerMapping;
  long Peak;
  long MicrosecondsRun;
};

struct Gate {
  int Read;
  int Write;
};

static void pinTo(char *List) {
  cpu_set_t Cpus;
  CPU_ZERO(&Cpus);
  char *Next = List;
  do {
    long Cpu = strtol(Next, &Next, 10);
    CPU_SET(Cpu, &Cpus);
  } while (*Next++ == ',');
  if (sched_setaffinity(0, sizeof Cpus, &Cpus) != 0)
    err(LaunchFailure, "cannot pin to CPU %s", List);
}

static struct Gate parseGate(char *Text) {
  if (*Text == '-')
    return (struct Gate){-1, -1};
  int Read = (int)strtol(Text, &Text, 10);
  return (struct Gate){Read, (int)strtol(Text + 1, NULL, 10)};
}

// The read returns once every process has closed the pipe's other end.
static void waitAt(struct Gate Gate) {
  if (Gate.Read < 0)
    return;
  char Byte;
  if (close(Gate.Write) != 0 || read(Gate.Read, &Byte, 1) != 0)
    err(LaunchFailure, "cannot wait for the other programs");
  close(Gate.Read);
}

static _Noreturn void runProgram(char **Words) {
  // The program's path is absolute, which tells it from an assignment.
  for (; Words[1] && **Words != '/'; ++Words)
    putenv(*Words);
  execv(*Words, Words);
  err(LaunchFailure, "cannot run %s", *Words);
}

static long microseconds(struct timeval Time) {
  return Time.tv_sec * Million + Time.tv_usec;
}

static long now(void) {
  struct timespec Time;
  clock_gettime(CLOCK_MONOTONIC, &Time);
  return Time.tv_sec * Million + Time.tv_nsec / 1000;
}

// The child has stopped itself, so that it cannot end before it is traced.
static void trace(pid_t Child) {
  if (waitpid(Child, NULL, WUNTRACED) != Child ||
      ptrace(PTRACE_SEIZE, Child, NULL, (long)PTRACE_O_TRACEEXIT) != 0)
    err(LaunchFailure, "cannot trace the program, which true memory needs");
}

static void sample(struct Sampler *Sampler, pid_t Child) {
  long Bytes = footprint(Child, Sampler->BytesPerMapping);
  if (Bytes > Sampler->Peak)
    Sampler->Peak = Bytes;
}

static void resumeTraced(struct Sampler *Sampler, pid_t Child, int Status) {
  int Event = Status >> 16;
  long Signal = WSTOPSIG(Status);
  if (Event == PTRACE_EVENT_EXIT)
    sample(Sampler, Child);
  if (Event == PTRACE_EVENT_STOP && Signal == SIGSTOP) {
    sample(Sampler, Child);
    kill(Child, SIGCONT);
  }
  ptrace(PTRACE_CONT, Child, NULL, Event ? 0 : Signal);
}

// Stops the child if no signal comes before a sample is due. The gaps grow with
// the run, because a sample of a large process can take a tenth of a second.
static int awaitSignalOrSample(struct Sampler *Sampler, pid_t Child,
                               const sigset_t *Awaited) {
  long Gap = Sampler->MicrosecondsRun / 32;
  if (Gap < 2000)
    Gap = 2000;
  struct timespec Limit = {Gap / Million, Gap % Million * 1000};
  long Start = now();
  int Signal = sigtimedwait(Awaited, NULL, &Limit);
  if (Signal < 0 && errno == EAGAIN)
    kill(Child, SIGSTOP);
  Sampler->MicrosecondsRun += now() - Start;
  if (Signal == SIGTERM)
    sample(Sampler, Child);
  return Signal;
}

int main(int Argc, char **Argv) {
  if (Argc < 7)
    errx(LaunchFailure,
         "usage: launch REPORT CPUS SECONDS MAPPING GATE PROGRAM...");
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  struct Sampler Sampler = {.BytesPerMapping = strtol(Argv[4], NULL, 10)};
  struct Gate Gate = parseGate(Argv[5]);

  sigset_t Awaited;
  sigset_t Original;
  sigemptyset(&Awaited);
  sigaddset(&Awaited, SIGALRM);
  sigaddset(&Awaited, SIGCHLD);
  sigaddset(&Awaited, SIGTERM);
  sigprocmask(SIG_BLOCK, &Awaited, &Original);

  long Start = now();
  pid_t Child = fork();
  if (Child < 0)
    err(LaunchFailure, "fork");
  if (Child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigprocmask(SIG_SETMASK, &Original, NULL);
    if (Sampler.BytesPerMapping)
      raise(SIGSTOP);
    pinTo(Argv[2]);
    waitAt(Gate);
    runProgram(Argv + 6);
  }
  if (Gate.Write >= 0)
    close(Gate.Write);
  if (Sampler.BytesPerMapping)
    trace(Child);

  alarm(strtol(Argv[3], NULL, 10));
  struct rusage Usage;
  int Status;
  for (;;) {
    pid_t Changed = wait4(Child, &Status, WNOHANG, &Usage);
    if (Changed < 0)
      err(LaunchFailure, "wait4");
    if (Changed && !WIFSTOPPED(Status))
      break;
    if (Changed) {
      resumeTraced(&Sampler, Child, Status);
      continue;
    }
    int Signal = Sampler.BytesPerMapping
                     ? awaitSignalOrSample(&Sampler, Child, &Awaited)
                     : sigwaitinfo(&Awaited, NULL);
    if (Signal == SIGALRM)
      warnx("the program ran for over %s seconds", Argv[3]);
    if (Signal == SIGALRM || Signal == SIGTERM)
      kill(Child, SIGKILL);
  }
  long Elapsed = now() - Start;

  // The kernel only estimates how time divides into user and system time. Their
  // sum is exact.
  long Time = microseconds(Usage.ru_utime) + microseconds(Usage.ru_stime);
  FILE *Report = fopen(Argv[1], "w");
  if (!Report ||
      fprintf(Report, "%d %ld %ld %ld %ld\n", Status, Time, Elapsed,
              Usage.ru_maxrss * 1024, Sampler.Peak) < 0 ||
      fclose(Report) != 0)
    err(LaunchFailure, "cannot write %s", Argv[1]);
  return 0;
}
