target_sources(backstop-rt-objects PRIVATE
  Base.cpp
  CodeShape.cpp
  Die.cpp
  Exports.cpp
  Faults.cpp
  FrameExpression.cpp
  FramePrinter.cpp
  FrameRule.cpp
  Maps.cpp
  Module.cpp
  OptionParser.cpp
  Output.cpp
  Peek.cpp
  Print.cpp
  Random.cpp
  Report.cpp
  Sealed.cpp
  Settings.cpp
  Switch.S
  Symbolizer.cpp
  Syscall.cpp
  Unwind.cpp
  Vacancy.cpp)

set_source_files_properties(Symbolizer.cpp
  TARGET_DIRECTORY backstop-rt-objects PROPERTIES
  COMPILE_DEFINITIONS BACKSTOP_LLVM_TOOLS_DIR="${LLVM_TOOLS_BINARY_DIR}")
