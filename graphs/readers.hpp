// The machine formats (-f), in one table.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "resource/error.hpp"
#include "resource/graph.hpp"

namespace canopy {

struct ReadOptions {
  std::string allowlist;  // -W
};

struct Reader {
  std::string_view name, summary;
  // Throws InputError. Files that the machine refers to are found relative to source.name.
  Graph (*read)(Source source, const ReadOptions& options);
};

std::span<const Reader> readers();
// Throws InputError, with the known names, if there is none.
const Reader& reader_named(std::string_view name);
// The format that a file's extension stands for.
const Reader& reader_for_file(std::string_view file);

}  // namespace canopy
