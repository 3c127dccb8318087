// ISO C leaves the name bcmp to the program, whose function has no shortcut.
//
// RUN: %clang_plain -std=c99 -O2 -DLIBRARY -fPIC -shared %s -o %t.so
// RUN: %clang_splitstack -std=c99 -O2 %s %t.so -o %t && %t

int bcmp(const int *One, const int *Other);

#ifdef LIBRARY
int bcmp(const int *One, const int *Other) { return *One - *Other; }
#else
// The third argument lies where libc's function has its size.
__attribute__((noinline)) int order(const int *One, const int *Other,
                                    long Size) {
  return bcmp(One, Other); // NOLINT(bugprone-unsafe-functions)
}

int main(int Argc, char **Argv) {
  int (*volatile Order)(const int *, const int *, long) = order;
  return Order(&Argc, &(int){2}, sizeof(int)) != -1;
}
#endif
