// The program that the process-start benchmark runs. The call through a pointer
// gives main a check, so that it touches its shadow as a real program would.

static int succeed(void) { return 0; }
static int (*volatile Work)(void) = succeed;

int main(void) { return Work() != 0; }
