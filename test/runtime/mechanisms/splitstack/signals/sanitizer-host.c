// As a thread ends, AddressSanitizer unmaps the alternate stack that the kernel
// names, through a pointer to sigaltstack that is older than the library.
//
// RUN: %clang_splitstack -O2 -fPIC -shared -DLIBRARY %s -o %t.so
// RUN: %clang_plain -O2 -fsanitize=address %s -o %t
// RUN: env ASAN_OPTIONS=detect_leaks=0 %t %t.so

#ifdef LIBRARY
int answer(void) { return 42; }
#else
#include <dlfcn.h>
#include <pthread.h>

static void *run(void *Answer) {
  return ((int (*)(void))Answer)() == 42 ? Answer : NULL;
}

int main(int Count, char **Arguments) {
  void *Answer = dlsym(dlopen(Arguments[Count - 1], RTLD_NOW), "answer");
  for (int Round = 0; Round < 5; ++Round) {
    pthread_t Thread;
    void *Result;
    if (pthread_create(&Thread, NULL, run, Answer) ||
        pthread_join(Thread, &Result) || !Result)
      return 1;
  }
  return 0;
}
#endif
