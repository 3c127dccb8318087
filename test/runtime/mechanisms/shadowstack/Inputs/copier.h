// The interface of copier.c.

#ifndef BACKSTOP_TEST_COPIER_H
#define BACKSTOP_TEST_COPIER_H

enum { SharedSize = 96 << 10 };

// Runs \p Body as tasks 0, 1 and 2, which share \p Stack, until all have ended.
void schedule(char *Stack, void (*Body)(int));

void yield(void);

#endif // BACKSTOP_TEST_COPIER_H
