#include "graphs/writers.hpp"

#include "graphs/jgf/writer.hpp"
#include "graphs/ranks.hpp"
#include "graphs/rv1/writer.hpp"
#include "graphs/simple.hpp"
#include "resource/text/json_writer.hpp"
#include "resource/text/names.hpp"

namespace canopy {
namespace {

constexpr Writer writer_table[] = {
    {"simple", "one vertex a line, children first", false, write_simple},
    {"pretty_simple", "one vertex a line, parents first", false, write_pretty_simple},
    {"jgf", "the JSON Graph Format", true, write_jgf},
    {"jgf_shorthand", "JGF without what lies beneath a held vertex", true, write_jgf_shorthand},
    {"rlite", "the cores and GPUs of each rank", true, write_rlite},
    {"rv1", "R version 1, with JGF", true, write_rv1},
    {"rv1_nosched", "R version 1, without JGF", true, write_rv1_nosched},
    {"rv1_shorthand", "R version 1, with shorthand JGF", true, write_rv1_shorthand},
    {"ranks", "the cores and GPUs of each rank of each slot", true, write_ranks, true},
};

}  // namespace

std::span<const Writer> writers() { return writer_table; }

const Writer& writer_named(std::string_view name) {
  return row_named(writer_table, name, "match format");
}

std::string write_compact_json(const Writer& writer, Listing listing) {
  listing.is_compact = true;
  listing.memo = nullptr;
  std::string text;
  writer.write(listing, text);
  if (text.empty()) return text;
  if (!writer.is_json) return json_string(text);
  text.pop_back();  // the newline
  return text;
}

}  // namespace canopy
