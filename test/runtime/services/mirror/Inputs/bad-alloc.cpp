// Another process sets a limit, and std::bad_alloc then ends this one.

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static char *volatile Kept;

int main() {
  const rlimit Limit = {1 << 29, 1 << 29};
  if (!fork())
    _exit(prlimit(getppid(), RLIMIT_AS, &Limit, nullptr));
  wait(nullptr);
  Kept = new char[1 << 24];
  return 0;
}
