// A program without a violation.

#include <stdio.h>

int main(void) { return puts("main ran") < 0; }
