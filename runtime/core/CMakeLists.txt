target_sources(backstop-rt-objects PRIVATE
  x86_64/CodeShape.cpp
  Die.cpp
  Exports.cpp
  Faults.cpp
  FrameExpression.cpp
  FramePrinter.cpp
  FrameRule.cpp
  Module.cpp
  OptionParser.cpp
  Output.cpp
  Print.cpp
  Report.cpp
  Sealed.cpp
  Settings.cpp
  Symbolizer.cpp
  Unwind.cpp)

set_source_files_properties(Symbolizer.cpp
  TARGET_DIRECTORY backstop-rt-objects PROPERTIES
  COMPILE_DEFINITIONS BACKSTOP_LLVM_TOOLS_DIR="${LLVM_TOOLS_BINARY_DIR}")
