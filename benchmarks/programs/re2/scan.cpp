// RE2 is a library, so this is its program: for each pattern in one file, it
// extracts every match from each line of another, as a log scanner would.

#include "re2/re2.h"

#include <cstdio>
#include <fstream>
#include <functional>
#include <string>
#include <vector>

static std::vector<std::string> readLines(const char *Path) {
  std::vector<std::string> Lines;
  std::ifstream File(Path);
  for (std::string Line; std::getline(File, Line);)
    Lines.push_back(Line);
  return Lines;
}

int main(int Argc, char **Argv) {
  if (Argc != 3) {
    std::fprintf(stderr, "usage: scan PATTERNS TEXT\n");
    return 2;
  }
  std::vector<std::string> Lines = readLines(Argv[2]);
  for (const std::string &Pattern : readLines(Argv[1])) {
    RE2 Expression(Pattern);
    if (!Expression.ok())
      return 1;
    size_t Matches = 0;
    size_t Hash = 0;
    std::string Group;
    for (const std::string &Line : Lines) {
      re2::StringPiece Rest(Line);
      for (; RE2::FindAndConsume(&Rest, Expression, &Group); ++Matches)
        Hash = Hash * 31 + std::hash<std::string>()(Group);
    }
    std::printf("%zu %zx %s\n", Matches, Hash, Pattern.c_str());
  }
  return Lines.empty();
}
