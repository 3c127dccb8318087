// Gives the compiler templates to instantiate and loops to optimise.

#include <map>
#include <vector>

int countRepeats(const std::vector<int> &Values) {
  std::map<int, std::vector<int>> Places;
  int Place = 0, Repeats = 0;
  for (int Value : Values)
    Places[Value].push_back(Place++);
  for (const auto &Entry : Places)
    Repeats += Entry.second.size() > 1;
  return Repeats;
}
