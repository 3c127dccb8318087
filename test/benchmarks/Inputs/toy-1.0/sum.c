// The toy's library.
int sum(int Count) { return Count * (Count + 1) / 2; }
int twice(int Value) { return 2 * Value; }
