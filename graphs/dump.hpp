// The formats in which the machine and its bookings are dumped, vertex by vertex, in one table.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "resource/ledger.hpp"

namespace canopy {

using VertexSet = std::vector<bool>;  // by vertex

struct Dumper {
  std::string_view name, summary;  // the name is also the file's extension
  // Appends these vertices, and the edges of every subsystem between them.
  void (*dump_part)(const Ledger& ledger, const VertexSet& vertices, std::string& out);

  void dump(const Ledger& ledger, std::string& out) const {
    dump_part(ledger, VertexSet(ledger.graph().id_limit(), true), out);
  }
};

std::span<const Dumper> dumpers();
// The name may be in any letter case. Throws InputError, with the known names, if there is none.
const Dumper& dumper_named(std::string_view name);

}  // namespace canopy
