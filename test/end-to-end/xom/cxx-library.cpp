// The C++ library is not handed a pointer to code, even where there are no keys.
//
// DEFINE: %{protected} = %clangxx_xom %checks -std=c++17 %s -o %t
// RUN: %clangxx_plain -I%build/include -std=c++17 %s -o %t && %t leaks
// RUN: %{protected} -O0 && %t
// RUN: %{protected} -O2 && %t
// DEFINE: %{libcxx} = -stdlib=libc++ -static-libstdc++
// RUN: %if libcxx %{ %{protected} -O0 %{libcxx} && %t %}
// RUN: %if libcxx %{ %{protected} -O2 %{libcxx} && %t %}

#include "Inputs/readers.h"

#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>

// What the library has copied decides the result.
#define COPIER(Name, Statement)                                                \
  READER(Name) {                                                               \
    std::string Text = "07>E";                                                 \
    Statement;                                                                 \
    return std::hash<std::string>()(Text);                                     \
  }

COPIER(viaAssign, Text.assign(P, OPAQUE(8)))
COPIER(viaAppend, Text.append(P, OPAQUE(40)))
COPIER(viaInsert, Text.insert(1, P, OPAQUE(8)))
COPIER(viaReplace, Text.replace(1, 2, P))
COPIER(viaView, Text += std::string_view(P, OPAQUE(8)))
COPIER(viaException, Text = std::runtime_error(P).what())

#define PRINTER(Name, Statement)                                               \
  COPIER(Name, std::ostringstream Stream; Statement; Text = Stream.str())

PRINTER(viaWrite, Stream.write(P, 8))
PRINTER(viaInsertion, Stream << std::string_view(P, 8))
PRINTER(viaStreamBuffer, OPAQUE(Stream.rdbuf())->sputn(P, 8))

READER(viaFind) { return std::string("x07>E").find(P, 0, OPAQUE(3)); }
READER(viaCompare) { return std::string("07").compare(0, 2, P, OPAQUE(2)); }
READER(viaHash) { return std::hash<std::string_view>()({P, OPAQUE(8U)}); }
READER(viaWideString) {
  return std::wstring().append(reinterpret_cast<wchar_t *>(P), OPAQUE(2))[1];
}

// To print an address is no read, and neither is an empty block.
[[maybe_unused]] static const bool IsQuiet = [] {
  const char *Code = OPAQUE(&*Secret);
  std::ostringstream Stream;
  Stream << static_cast<const void *>(Code);
  return Stream.write(Code, OPAQUE(0)).good();
}();
