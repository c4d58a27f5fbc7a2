#include "utils/sim/logs/formats.hpp"

#include <algorithm>
#include <array>

#include "resource/text/names.hpp"
#include "utils/sim/logs/table.hpp"

namespace canopy::sim {
namespace {

bool opens_swf(std::string_view line) {
  return line.starts_with(';') || line.find_first_not_of("0123456789.- \t") == std::string::npos;
}
bool opens_json(std::string_view line) { return line.starts_with('{'); }
bool opens_sacct(std::string_view line) { return std::ranges::count(line, '|') > 2; }

struct Format {
  std::string_view name;
  JobLog (*read)(LineReader&, const JobLogOptions&);
  std::array<std::string_view, 2> extensions;
  std::span<const std::string_view> columns;
  bool (*opens)(std::string_view first_line) = nullptr;
};

constexpr Format formats[] = {
    {"csv", read_jobs_csv, {".csv", ".tsv"}, jobs_csv_columns},
    {"pai", read_jobs_csv},
    {"openb", read_openb, {}, openb_columns},
    {"spot", read_spot, {}, spot_columns},
    {"sacct", read_sacct, {".sacct"}, sacct_columns, opens_sacct},
    {"swf", read_swf, {".swf"}, {}, opens_swf},
    {"jsonl", read_jobspec_lines, {".jsonl", ".ndjson"}, {}, opens_json},
};

const Format* by_extension(const std::string& extension) {
  for (const Format& format : formats)
    if (!extension.empty() && std::ranges::count(format.extensions, extension) > 0) return &format;
  return nullptr;
}

const Format* by_header(const LineReader& lines) {
  const Format* best = nullptr;
  std::size_t most_known = 1;  // one familiar name may be chance
  for (const Format& format : formats) {
    const std::size_t known = format.columns.empty() ? 0 : find_header(lines, format.columns).known;
    if (known <= most_known) continue;
    best = &format;
    most_known = known;
  }
  return best;
}

const Format* by_first_line(std::string_view line) {
  for (const Format& format : formats)
    if (format.opens && format.opens(line)) return &format;
  return nullptr;
}

const Format& format_of(const std::string& path, const LineReader& lines,
                        const JobLogOptions& options) {
  if (!options.format.empty()) return row_named(formats, options.format, "jobs format");
  if (!options.columns.empty()) return row_named(formats, "sacct", "jobs format");
  const std::size_t start = lines.head().find_first_not_of(" \t\r\n");
  if (start == std::string_view::npos) throw InputError(lines.file(), "is empty");
  const std::string_view text = lines.head().substr(start);
  const Format* const opened = by_first_line(text.substr(0, text.find_first_of("\r\n")));

  // Tables of every kind are saved as .csv, so their header counts for more than their name.
  const Format* format = by_extension(extension_of(path));
  if (format && format->columns.empty()) return *format;
  if (const Format* const headed = by_header(lines)) return *headed;
  if (!format) format = opened;
  if (!format)
    throw InputError(lines.file(),
                     "neither its name nor its first lines tell its format; give --jobs-format. "
                     "Output of sacct must come from sacct -P");
  return *format;
}

}  // namespace

JobLog read_jobs(const Input& input, const JobLogOptions& options) {
  LineReader lines(input);
  const Format& format = format_of(input.path, lines, options);
  if (!options.columns.empty() && format.read != read_sacct)
    throw InputError(fmt::format("--columns is for sacct output, not for {}", format.name));
  if (options.is_snapshot && format.read != read_sacct)
    throw InputError(fmt::format("--forecast is for sacct output, not for {}", format.name));
  JobLog log = format.read(lines, options);
  log.format = format.name;
  return log;
}

std::vector<std::string_view> job_formats() {
  std::vector<std::string_view> names;
  for (const Format& format : formats) names.push_back(format.name);
  return names;
}

}  // namespace canopy::sim
