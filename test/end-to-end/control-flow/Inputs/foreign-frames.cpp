// A library that is never protected, for exceptions to cross and to end in.

namespace {
struct Counted {
  int &Count;
  ~Counted() { ++Count; }
};
} // namespace

void foreignCall(void (*Callback)(), int &CleanUps) {
  Counted Guard{CleanUps};
  Callback();
}

int foreignCatch(void (*Callback)()) {
  try {
    Callback();
  } catch (int Value) {
    return Value;
  }
  return 0;
}

void foreignThrow() { throw 7; }
