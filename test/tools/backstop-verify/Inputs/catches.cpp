// A handler with an exit of its own, which only the exception tables lead to.

void (*volatile Hook)();

extern "C" int catches(int *P) {
  try {
    Hook();
  } catch (...) {
    return P[77];
  }
  return 0;
}

int main() {}
