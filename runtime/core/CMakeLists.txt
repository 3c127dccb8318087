target_sources(backstop-rt-objects PRIVATE
  Annotations.cpp
  x86_64/CodeShape.cpp
  Die.cpp
  Exports.cpp
  Faults.cpp
  FrameExpression.cpp
  FramePrinter.cpp
  FrameRule.cpp
  Hooks.cpp
  HookTable.cpp
  Interrupt.cpp
  x86_64/ListStubs.S
  Module.cpp
  NewProgram.cpp
  OptionParser.cpp
  Output.cpp
  Print.cpp
  Rebind.cpp
  Report.cpp
  Sealed.cpp
  Settings.cpp
  SignalCalls.cpp
  Symbolizer.cpp
  Unwind.cpp)
target_sources(backstop-library PRIVATE Unload.cpp)
backstop_add_options()
# Every executable has these files. They share the sealed settings, or hold
# functions of backstop.h that a library may bind at any time.
backstop_link_as_unit(core "(Annotations|Die|Hooks|Report|Sealed|Settings)[.]")

set_source_files_properties(Symbolizer.cpp
  TARGET_DIRECTORY backstop-rt-objects PROPERTIES
  COMPILE_DEFINITIONS BACKSTOP_LLVM_TOOLS_DIR="${LLVM_TOOLS_BINARY_DIR}")
