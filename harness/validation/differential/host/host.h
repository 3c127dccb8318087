// The interface between a generated program and the host, which is the
// unprotected code that starts its threads, sends its signals and checks its
// results. Each pair compiles this header, so it includes no other.

#ifndef BACKSTOP_HUNT_HOST_H
#define BACKSTOP_HUNT_HOST_H

#ifdef __cplusplus
extern "C" {
#endif

typedef unsigned long Word;
typedef void (*AnyFunction)(void);

enum { MaxFunctions = 256, MaxWork = 16 };

// A library reaches the executable only through this table, so the executable
// can hide all of its symbols.
struct Services {
  // The generated functions, by number. Number 0 stands for none.
  AnyFunction Functions[MaxFunctions];
  // Ends the process if the function has given another result for this input.
  void (*Check)(int Function, Word Input, Word Result);
  // Adds to a sum of the calling thread. Clean-ups use it to show that they
  // ran.
  void (*Tally)(Word Value);
  // Marks a place where the calling thread may exit, be cancelled or fork.
  void (*Poll)(void);
  // Returns an input for the handler's work. Info is null without SA_SIGINFO.
  Word (*EnterHandler)(int Signal, const void *Info);
  // Returns the sigjmp_buf that the handler must jump to, or null.
  void *(*LeaveHandler)(int Signal);
  // Does the work of a thread, given the argument of its start routine.
  void (*RunJob)(void *Job);
  // Ends a key's destructor, given its argument.
  void (*LeaveDestructor)(void *Value);
};

extern struct Services HostServices;

enum SignalSource {
  NoSource,
  ThreadTimer,  // A timer interrupts the work at some instruction.
  SingleStep,   // The trap flag interrupts it at every instruction.
  OtherThread,  // Threads signal each other as they work.
  Suspension,   // The signal arrives in sigsuspend or ppoll.
  ProcessTimer, // setitimer interrupts whichever thread the kernel chooses.
};

enum SignalStack { NoStack, HeapStack, MappedStack, LocalStack };

struct StormLevel {
  enum SignalSource Source;
  // The functions that the signals interrupt, in turn.
  int WorkCount, Work[MaxWork];
  int Handler;
  int TakesInfo, OnStack, NoDefer;
};

struct Storm {
  // The signals of the second level interrupt the handler of the first.
  struct StormLevel Levels[2];
  int Signals; // Each thread works until it has had this many.
  int Threads; // These work beside the main thread.
  int Start;   // The start routine of those threads.
  int Escapes; // The innermost handler sometimes leaves by siglongjmp.
  enum SignalStack Stack;
  int StackSize;
  int AutoDisarm;
};

enum ThreadEnding { Returns, Exits, Cancelled, CancelledAsynchronously, Forks };

struct ThreadGroup {
  int Threads;
  int Start;
  int Work;
  int Destructor; // The destructor of a key that each thread sets.
  enum ThreadEnding Ending;
  struct StormLevel Background; // Its source is ProcessTimer or NoSource.
};

void runStorm(const struct Storm *Plan);
void runThreadGroup(const struct ThreadGroup *Plan);

// Starts threads that wait, and that are later used in place of new ones.
void parkThreads(int Count);

// Loads the program's library, after unloading it if it was loaded before.
void loadLibrary(void);

// Runs a function on every input, and prints the results.
void printResults(int Function);

#ifdef __cplusplus
}

struct Error {
  Word Value;
};
struct DerivedError : Error {
  ~DerivedError() {}
};
#endif

#endif
