// What the program maps, locks and unmaps.

STEP("data") { map(NULL, Number, 0); }

STEP("size") { REQUIRE(statusField("VmSize:") <= Number / 1024); }

// Every whole mirror holds these addresses.
static char *const Fixed = (char *)0x400000000000;

static void useFixed(char *Memory) {
  REQUIRE(Memory == Fixed);
  for (volatile char *At = Memory; At < Memory + MiB; At += 4096)
    REQUIRE(++*At == 1);
  onSwitched(Memory, MiB);
}

STEP("fixed") { useFixed(map(Fixed, MiB, MAP_FIXED_NOREPLACE)); }

STEP("hinted") { useFixed(map(Fixed, MiB, 0)); }

STEP("moved") {
  // Moving over the whole mirror's slots would succeed too, and take them.
  useFixed(mremap(map(NULL, MiB, 0), MiB, MiB, MREMAP_MAYMOVE | MREMAP_FIXED,
                  Fixed));
  REQUIRE(statusField("VmSize:") < 1L << 20);
}

STEP("attached") {
  int Id = shmget(IPC_PRIVATE, MiB, 0600);
  char *Memory = shmat(Id, Fixed, 0);
  shmctl(Id, IPC_RMID, NULL);
  useFixed(Memory);
}

STEP("syscall-fixed") {
  useFixed((char *)syscall(SYS_mmap, Fixed, (long)MiB, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE,
                           -1L, 0L));
}

STEP("lock") { REQUIRE(!mlockall(MCL_CURRENT | MCL_FUTURE)); }

STEP("syscall-lock") { REQUIRE(!syscall(SYS_mlockall, MCL_CURRENT)); }

// mlockall fills each mapping up to the first page that cannot be read. Trying
// that out could fill the machine.
STEP("lockable") {
  FILE *Maps = fopen("/proc/self/maps", "r");
  uintptr_t Start, End;
  char Rights[5];
  // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion)
  while (fscanf(Maps, "%lx-%lx %4s%*[^\n]", &Start, &End, Rights) == 3)
    if (Rights[1] == 'w' && End - Start > 256L * MiB)
      REQUIRE(syscall(SYS_madvise, Start, 256L * MiB,
                      22 /* MADV_POPULATE_READ */) == -1);
  fclose(Maps);
}

STEP("unmapped") {
  char *Stacks = map(NULL, (size_t)Fibres * SmallStack, 0);
  for (size_t I = 0; I < Fibres; ++I)
    onContext(Stacks + I * SmallStack, SmallStack);
  const uintptr_t Slot = slotOf((uintptr_t)Stacks + 8L * MiB);
  REQUIRE(residentBelow(Slot) > 128);
  for (size_t I = 0; I < Fibres; ++I)
    munmap(Stacks + I * 7 % Fibres * SmallStack, SmallStack);
  REQUIRE(residentBelow(Slot) == 0);
}

// The program has data where the slots of memory that it unmaps would be.
STEP("unmapped-owner") {
  const size_t Size = 64L << 30;
  char *Owner = mmap(NULL, Size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  REQUIRE(Owner != MAP_FAILED);
  volatile char *Data =
      map((void *)(slotOf((uintptr_t)Owner + Size / 2) & -4096UL), MiB,
          MAP_FIXED_NOREPLACE);
  *Data = 1;
  REQUIRE(!munmap(Owner, Size) && *Data == 1);
}
