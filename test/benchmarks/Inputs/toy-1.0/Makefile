# The harness must drop these flags, and toy.c checks that it did.
CFLAGS = -O0 -g -fstack-protector-strong

toy: toy.o libsum.a
	$(CC) toy.o libsum.a -o $@

libsum.a: sum.o
	ar rcs $@ $^
