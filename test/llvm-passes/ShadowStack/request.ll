; The request travels in the IR, and cannot be compiled without the plugin.
; RUN: %opt -passes=backstop-request -backstop-shadowstack=trap -backstop-shadowstack-elide=false -S %s -o %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: %llc < %t.ll | FileCheck %s --check-prefix=CODE --implicit-check-not=guard --implicit-check-not=not_loaded
; RUN: not llc < %t.ll 2>&1 | FileCheck %s --check-prefix=NO-PLUGIN

; A second compile keeps the first one's settings.
; RUN: %opt -passes=backstop-request -backstop-shadowstack=recover -S %t.ll | FileCheck %s

; RUN: %opt -passes=backstop-request -S %s | not grep backstop[-._]shadowstack

; CHECK: define void @f() #[[ATTRIBUTES:[0-9]+]]
; CHECK: #[[ATTRIBUTES]] = { "backstop-shadowstack"="trap" "backstop-shadowstack-no-elide" }
; CHECK: !{i32 7, !"backstop.shadowstack", i32 1}
; CODE: %gs:
; CODE: ud2
; NO-PLUGIN: error: {{.*}}the code generator has not loaded Backstop's plugin

target triple = "x86_64-unknown-linux-gnu"

define void @f() {
  ret void
}
