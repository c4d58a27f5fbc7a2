// Slurm's hostlists, in which a name can have several ranges: "rack[0-3]_blade[0-7]".
#pragma once

#include <functional>

#include "graphs/slurm/line.hpp"

namespace canopy::slurm {

// A short line can stand for a million names, so all lists of one site draw on one allowance.
class NameLists {
 public:
  // Visits the names of the setting's value. Throws InputError, before any visit, if the list is
  // malformed or too long.
  void for_each(const Setting& list, const std::function<void(std::string_view)>& visit);
  // For work of the same kind that no list spells out, such as Nodes=ALL.
  void spend(std::size_t mentions, const Setting& cause);

 private:
  std::size_t spent_ = 0;
};

}  // namespace canopy::slurm
