// reader WHERE reads a byte of its own code in that place, and prints it.

#include "code.h"

#include <pthread.h>
#include <signal.h>

static volatile char Byte;

static void *inThread(void *Unused) {
  Byte = readByte(Code);
  return Unused;
}

static void inHandler(int Signal) { Byte = readByte(Code); }

int main(int Argc, char **Argv) {
  REQUIRE(Argc == 2);
  if (is(Argv[1], "main")) {
    Byte = readByte(Code);
  } else if (is(Argv[1], "thread")) {
    pthread_t Thread;
    REQUIRE(!pthread_create(&Thread, NULL, inThread, NULL));
    pthread_join(Thread, NULL);
  } else if (is(Argv[1], "handler")) {
    struct sigaction Action = {.sa_handler = inHandler};
    sigfillset(&Action.sa_mask);
    REQUIRE(!sigaction(SIGUSR1, &Action, NULL));
    raise(SIGUSR1);
  } else if (is(Argv[1], "write")) {
    int Pipe[2];
    REQUIRE(!pipe(Pipe));
    if (write(Pipe[1], Code, 1) < 0)
      return printf("write: %m\n") < 0;
    REQUIRE(read(Pipe[0], (char *)&Byte, 1) == 1);
  } else {
    Byte = readByte("data");
  }
  printf("read %c\n", Byte);
}
