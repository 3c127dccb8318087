// SPDX-License-Identifier: GPL-2.0
/*
 * Repeats the kinds of operation that LMBench times, and fails if one goes
 * wrong. For each it prints the ticks of the time-stamp counter that one round
 * takes. Under QEMU's -icount shift=0, a tick is an instruction.
 */
#include <fcntl.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/select.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>
#include <x86intrin.h>

#define PAGE		4096
#define FILE_PAGES	16
#define SELF		"/bin/operations"

static int zero, null, self, to_peer[2], from_peer[2];
static sigjmp_buf after_fault;
static sig_atomic_t caught;
static char *read_only;

#define require(condition) require_at(condition, __LINE__)

static void require_at(int holds, int line)
{
	if (holds)
		return;
	fprintf(stderr, "operations: the step in line %d failed\n", line);
	exit(1);
}

static void null_call(void)
{
	require(syscall(SYS_getppid) > 0);
}

static void read_byte(void)
{
	char byte = 1;

	require(read(zero, &byte, 1) == 1 && !byte);
}

static void write_byte(void)
{
	require(write(null, "", 1) == 1);
}

static void stat_path(void)
{
	struct stat status;

	require(!stat(SELF, &status) && S_ISREG(status.st_mode));
}

static void stat_open_file(void)
{
	struct stat status;

	require(!syscall(SYS_fstat, self, &status) && S_ISREG(status.st_mode));
}

static void open_close(void)
{
	require(!close(open(SELF, O_RDONLY)));
}

static void select_files(void)
{
	struct timeval now = {};
	fd_set files;

	FD_ZERO(&files);
	FD_SET(zero, &files);
	FD_SET(self, &files);
	FD_SET(from_peer[0], &files);
	require(select(from_peer[0] + 1, &files, NULL, NULL, &now) == 2);
}

static void on_signal(int number)
{
	if (number == SIGSEGV)
		siglongjmp(after_fault, 1);
	caught = 1;
}

static void install_handler(void)
{
	require(signal(SIGUSR1, on_signal) != SIG_ERR);
}

static void catch_signal(void)
{
	caught = 0;
	require(!kill(getpid(), SIGUSR1) && __atomic_load_n(&caught, __ATOMIC_RELAXED));
}

static void protection_fault(void)
{
	if (sigsetjmp(after_fault, 1))
		return;
	__atomic_store_n(read_only, 1, __ATOMIC_RELAXED);
	require(0);
}

static char *map_file(void)
{
	char *bytes = mmap(NULL, FILE_PAGES * PAGE, PROT_READ, MAP_PRIVATE, self, 0);

	require(bytes != MAP_FAILED);
	return bytes;
}

static void map_unmap(void)
{
	require(!munmap(map_file(), FILE_PAGES * PAGE));
}

static void page_fault(void)
{
	char *bytes = map_file();

	require(bytes[1] == 'E' && !munmap(bytes, FILE_PAGES * PAGE));
}

static void pipe_round_trip(void)
{
	char byte = 0;

	require(write(to_peer[1], "x", 1) == 1);
	require(read(from_peer[0], &byte, 1) == 1 && byte == 'x');
}

static void await(pid_t child)
{
	int status;

	require(child > 0 && waitpid(child, &status, 0) == child && !status);
}

static void fork_exit(void)
{
	pid_t child = fork();

	if (!child)
		_exit(0);
	await(child);
}

static void fork_exec(void)
{
	pid_t child = fork();

	if (!child)
		_exit(execl(SELF, SELF, "0", NULL));
	await(child);
}

static const struct {
	const char *name;
	void (*run)(void);
} operations[] = {
	{ "null call", null_call },
	{ "read", read_byte },
	{ "write", write_byte },
	{ "stat", stat_path },
	{ "fstat", stat_open_file },
	{ "open and close", open_close },
	{ "select", select_files },
	{ "install a handler", install_handler },
	{ "catch a signal", catch_signal },
	{ "protection fault", protection_fault },
	{ "mmap and munmap", map_unmap },
	{ "page fault", page_fault },
	{ "pipe round trip", pipe_round_trip },
	{ "fork and exit", fork_exit },
	{ "fork and exec", fork_exec },
};

/* The peer echoes bytes until this process has ended. */
static void start_peer(void)
{
	char byte;

	require(!pipe(to_peer) && !pipe(from_peer));
	if (fork())
		return;
	close(to_peer[1]);
	while (read(to_peer[0], &byte, 1) == 1)
		require(write(from_peer[1], &byte, 1) == 1);
	_exit(0);
}

int main(int argc, char **argv)
{
	int rounds;

	require(argc == 2);
	rounds = atoi(argv[1]);
	if (!rounds)
		return 0;
	zero = open("/dev/zero", O_RDONLY);
	null = open("/dev/null", O_WRONLY);
	self = open(SELF, O_RDONLY);
	read_only = map_file();
	signal(SIGSEGV, on_signal);
	start_peer();

	for (size_t i = 0; i < sizeof(operations) / sizeof(*operations); i++) {
		unsigned long long start;

		/* The first round fills the kernel's caches. */
		operations[i].run();
		start = __rdtsc();
		for (int round = 0; round < rounds; round++)
			operations[i].run();
		printf("count %s: %llu\n", operations[i].name, (__rdtsc() - start) / rounds);
	}
	return 0;
}
