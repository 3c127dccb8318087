// A library's ifunc resolver runs before the executable has a shadow stack. The
// link fails if it reaches a function there that relies on having one.
//
// RUN: rm -rf %t && mkdir %t && cd %t
// DEFINE: %{library} = %clang_plain -O2 -fPIC -shared -DLIBRARY %s -o libearly.so
// DEFINE: %{program} = -O2 %s -L. -learly -Wl,-rpath,%t -o a
// DEFINE: %{refused} = 2>&1 | FileCheck %s && not ls a
// RUN: %{library} -DEAGER
// RUN: %clang_plain %{program} && ./a
// RUN: not %clang_shadowstack %{program} %{refused}
// RUN: not %clang_shadowstack %{program} -flto -no-pie -s %{refused}
// RUN: %clang_shadowstack %{program} -fPIC && ./a
// RUN: %clang_shadowstack %{program} %traditional && ./a
// RUN: %clang_shadowstack %{program} -DLEAF && ./a
// RUN: %{library} -DEAGER -fno-plt -O0
// RUN: not %clang_shadowstack %{program} %{refused}
// RUN: mkdir outer && %clang_plain -shared -x c /dev/null -x none -L. -Wl,--no-as-needed -learly \
// RUN:   -Wl,-rpath,'$ORIGIN/..' -o outer/libouter.so
// RUN: not %clang_shadowstack -O2 %s -DOUTER -Wl,--no-as-needed outer/libouter.so -o a %{refused}
// RUN: %{library} -DEAGER -DPOINTER
// RUN: not %clang_shadowstack %{program} %{refused}
// CHECK: error: an ifunc resolver in '{{.*}}libearly.so' calls 'choose' before this executable has a shadow stack; compile that function with -fPIC
//
// A resolver may never be loaded, may run later, or may be protected itself.
// RUN: %clang_shadowstack -DOUTER -rdynamic -Wl,--as-needed %{program} && ./a
// RUN: %{library} -Wl,-z,lazy
// RUN: %clang_shadowstack %{program} -Wl,-z,lazy 2>&1 | FileCheck %s --check-prefix=LAZY
// RUN: env -u LD_BIND_NOW ./a
// LAZY: warning: under LD_BIND_NOW, an ifunc resolver in '{{.*}}libearly.so' calls 'choose'
// RUN: not %clang_shadowstack %{program} -Wl,-z,now %{refused}
// RUN: %clang_shadowstack -O2 -fPIC -shared -DLIBRARY -DEAGER %s -o libearly.so
// RUN: %clang_shadowstack %{program} && ./a

int choose(void), chosen(void), later(void);

#ifdef LIBRARY

static int right(void) { return 0; }
static int wrong(void) { return 1; }

#ifdef POINTER
static int (*volatile Chooser)(void) = choose;
static int ask(void) { return Chooser(); }
#else
__attribute__((noinline)) static int ask(void) { return choose(); }
#endif
static void *resolve(void) { return ask() == 2 ? right : wrong; }

#ifdef EAGER
__attribute__((ifunc("resolve"), visibility("hidden"))) int hidden(void);
int chosen(void) { return hidden() + later() - 2; }
#else
__attribute__((ifunc("resolve"))) int chosen(void);
#endif

#else

static int one(void) { return 1; }

__attribute__((noinline)) static int two(void) {
  int (*volatile Call)(void) = one;
  return Call() + 1;
}

#ifdef LEAF
int choose(void) { return 2; }
#else
int choose(void) { return two(); }
#endif
int later(void) { return two(); }

#ifdef OUTER
int main(void) {}
#else
int main(void) { return chosen(); }
#endif

#endif
