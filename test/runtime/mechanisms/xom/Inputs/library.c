#include "code.h"

const char *libraryCode(void) { return Code; }

char libraryRead(const char *At) { return readByte(At); }
