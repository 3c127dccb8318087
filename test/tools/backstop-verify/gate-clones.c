// The code that target_clones links is not protected, and the remedy works.

// RUN: %clang_shadowstack -O2 --rtlib=libgcc %s -o %t
// RUN: %status %verify --require=shadowstack %t | FileCheck %s
// CHECK-DAG: unmet: {{.*}} __cpu_indicator_init was built without it
// CHECK-DAG: target_clones {{.*}} pass --ignore=__cpu_indicator_init {{.*}} --ignore='*_cpu_feature*' --ignore='get_available_features*'
// CHECK:     status 1
// RUN: %verify --require=shadowstack --ignore=__cpu_indicator_init \
// RUN:   --ignore='*_cpu_feature*' --ignore='get_available_features*' %t

__attribute__((target_clones("avx2", "default"))) int next(int Value) {
  return Value + 1;
}

int main(int Argc, char **Argv) {
  (void)Argv;
  return next(Argc) - 2;
}
