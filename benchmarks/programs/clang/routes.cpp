//===- routes.cpp - A source file for the compiler to work on -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Ordinary C++ with the standard library's containers: cheapest routes.
//
//===----------------------------------------------------------------------===//

#include <map>
#include <vector>

struct Road {
  int Destination;
  long Cost;
};

std::vector<long> cheapestRoutes(const std::vector<std::vector<Road>> &Roads,
                                 int Origin) {
  std::vector<long> Costs(Roads.size(), -1);
  std::multimap<long, int> Frontier{{0, Origin}};
  while (!Frontier.empty()) {
    auto [Cost, Town] = *Frontier.begin();
    Frontier.erase(Frontier.begin());
    if (Costs[Town] >= 0)
      continue;
    Costs[Town] = Cost;
    for (const Road &Next : Roads[Town])
      Frontier.emplace(Cost + Next.Cost, Next.Destination);
  }
  return Costs;
}
