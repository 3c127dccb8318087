// SPDX-License-Identifier: GPL-2.0
/*
 * Attaches a BPF program that counts switches of tasks, sleeps a few times, and
 * fails unless the program was compiled and has counted.
 */
#include <linux/bpf.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#define SLEEPS	5

static int bpf(enum bpf_cmd command, union bpf_attr *attr)
{
	int result = syscall(SYS_bpf, command, attr, sizeof(*attr));

	if (result < 0) {
		perror("bpf_count");
		exit(1);
	}
	return result;
}

static int load_program(int map)
{
	const struct bpf_insn code[] = {
		/* A call of a helper leads from the compiled program into C. */
		{ .code = BPF_JMP | BPF_CALL, .imm = BPF_FUNC_get_current_pid_tgid },
		{ .code = BPF_LD | BPF_DW | BPF_IMM, .dst_reg = BPF_REG_1,
		  .src_reg = BPF_PSEUDO_MAP_VALUE, .imm = map },
		{},
		{ .code = BPF_ALU64 | BPF_MOV | BPF_K, .dst_reg = BPF_REG_0, .imm = 1 },
		{ .code = BPF_STX | BPF_DW | BPF_ATOMIC, .dst_reg = BPF_REG_1,
		  .src_reg = BPF_REG_0, .imm = BPF_ADD },
		{ .code = BPF_JMP | BPF_EXIT },
	};
	static union bpf_attr load;

	load.prog_type = BPF_PROG_TYPE_RAW_TRACEPOINT;
	load.insns = (uintptr_t)code;
	load.insn_cnt = sizeof(code) / sizeof(*code);
	load.license = (uintptr_t)"GPL";
	return bpf(BPF_PROG_LOAD, &load);
}

int main(void)
{
	/* The kernel wants zeros in every byte that a command does not use. */
	static union bpf_attr create, attach, describe, look_up;
	static struct bpf_prog_info info;
	uint64_t switches = 0;
	uint32_t key = 0;
	int map, program;

	create.map_type = BPF_MAP_TYPE_ARRAY;
	create.key_size = sizeof(key);
	create.value_size = sizeof(switches);
	create.max_entries = 1;
	map = bpf(BPF_MAP_CREATE, &create);
	program = load_program(map);

	describe.info.bpf_fd = program;
	describe.info.info_len = sizeof(info);
	describe.info.info = (uintptr_t)&info;
	bpf(BPF_OBJ_GET_INFO_BY_FD, &describe);

	attach.raw_tracepoint.name = (uintptr_t)"sched_switch";
	attach.raw_tracepoint.prog_fd = program;
	bpf(BPF_RAW_TRACEPOINT_OPEN, &attach);
	for (int i = 0; i < SLEEPS; i++)
		usleep(20000);

	look_up.map_fd = map;
	look_up.key = (uintptr_t)&key;
	look_up.value = (uintptr_t)&switches;
	bpf(BPF_MAP_LOOKUP_ELEM, &look_up);
	return !info.jited_prog_len || switches < SLEEPS;
}
