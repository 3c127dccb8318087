// SPDX-License-Identifier: GPL-2.0
/*
 * Prints the word that /proc/kcore has for an address, as a debugger would.
 */
#include <elf.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	unsigned long address, word;
	int file = open("/proc/kcore", O_RDONLY);
	Elf64_Ehdr header;
	Elf64_Phdr part;

	if (argc != 2 || read(file, &header, sizeof(header)) != sizeof(header))
		return 1;
	address = strtoul(argv[1], NULL, 16);
	for (int i = 0; i < header.e_phnum; i++) {
		if (pread(file, &part, sizeof(part), header.e_phoff + i * sizeof(part)) < 0)
			return 1;
		if (part.p_type != PT_LOAD || address - part.p_vaddr >= part.p_memsz)
			continue;
		if (pread(file, &word, sizeof(word), part.p_offset + address - part.p_vaddr) < 0)
			return 1;
		printf("kcore has %lx\n", word);
		return 0;
	}
	return 1;
}
