#include "graphs/readers.hpp"

#include "graphs/grug/reader.hpp"
#include "graphs/hwloc/reader.hpp"
#include "graphs/rv1/reader.hpp"
#include "graphs/slurm/reader.hpp"
#include "graphs/yaml/reader.hpp"
#include "resource/text/file.hpp"
#include "resource/text/names.hpp"
#include "resource/text/split.hpp"

namespace canopy {
namespace {

constexpr Reader reader_table[] = {
    {"grug", "a GRUG recipe in GraphML", read_grug},
    {"yaml", "a machine in YAML, in the words of a jobspec", read_yaml_machine},
    {"hwloc", "one node in hwloc XML, as lstopo writes it", read_hwloc},
    {"slurm", "a slurm.conf with the files beside it, or a topology.conf", read_slurm},
    {"jgf", "the JSON Graph Format, alone or inside R", read_jgf_or_r},
    {"jgf_shorthand", "the same as jgf", read_jgf_or_r},
    {"rv1exec", "R version 1, with its graph if it has one", read_r},
    {"rv1exec_force", "only the execution part of R version 1", read_r_execution},
};

// Flux calls its file R, with no extension.
Graph read_grug_or_json(Source source, const ReadOptions& options) {
  const bool is_json = trimmed(without_bom(source.text)).starts_with('{');
  return (is_json ? read_jgf_or_r : read_grug)(source, options);
}

constexpr Reader reader_for_other_files{"grug", "", read_grug_or_json};

struct Extension {
  std::string_view ending, format;
};

constexpr Extension extensions[] = {
    {".yaml", "yaml"}, {".yml", "yaml"}, {".json", "jgf"}, {".xml", "hwloc"}, {".conf", "slurm"},
};

}  // namespace

std::span<const Reader> readers() { return reader_table; }

const Reader& reader_named(std::string_view name) {
  return row_named(reader_table, name, "load format");
}

const Reader& reader_for_file(std::string_view file) {
  for (const auto& [ending, format] : extensions)
    if (lower_case(file).ends_with(ending)) return reader_named(format);
  return reader_for_other_files;
}

}  // namespace canopy
