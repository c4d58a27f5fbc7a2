#include "graphs/slurm/files.hpp"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <climits>

#include "resource/limits.hpp"
#include "resource/text/file.hpp"
#include "resource/text/quote.hpp"
#include "resource/text/split.hpp"

namespace canopy::slurm {
namespace {

namespace fs = std::filesystem;

bool is_file(const fs::path& path) {
  std::error_code unreadable;
  return fs::is_regular_file(path, unreadable);
}

// The file itself or, if its name has a `*`, the files of its folder that fit, in order.
std::vector<fs::path> files_named(const fs::path& pattern) {
  if (is_file(pattern)) return {pattern};
  std::vector<fs::path> paths;
  if (pattern.filename().native().find('*') == std::string::npos) return paths;
  std::error_code unreadable;
  for (fs::directory_iterator entry("." / pattern.parent_path(), unreadable), end; entry != end;
       entry.increment(unreadable)) {
    const fs::path name = entry->path().filename();
    if (::fnmatch(pattern.filename().c_str(), name.c_str(), FNM_PERIOD) == 0 && is_file(*entry))
      paths.push_back(pattern.parent_path() / name);
  }
  std::ranges::sort(paths);
  return paths;
}

// Adds one line of a file to `joined`, without its comment and escapes. Returns whether a backslash
// continues it on the next.
bool append_line(std::string_view text, std::string& joined) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '#') {
      // A comment starts even within quotes, as in Reason="ticket #42", and ends that value.
      if (std::ranges::count(joined, '"') % 2 == 1) joined += '"';
      break;
    }
    if (text[at] == '\\') {
      const std::string_view rest = text.substr(++at);
      const std::size_t next = rest.find_first_not_of(" \t\r");
      if (next == rest.npos || (next > 0 && rest[next] == '#')) return true;
    }
    joined += text[at];
  }
  return false;
}

// The ways in which a file may lie within the site's folder, the likeliest first. Where that folder
// is one of Slurm's usual ones there is only one, and a namesake higher up is another file.
std::vector<fs::path> places_within_site(const fs::path& absolute) {
  constexpr std::string_view usual_folders[] = {"/etc/slurm/", "/etc/slurm-llnl/",
                                                "/usr/local/etc/slurm/", "/usr/local/etc/",
                                                "/opt/slurm/etc/"};
  std::string_view rest = absolute.native();
  for (const std::string_view folder : usual_folders)
    if (rest.starts_with(folder)) return {rest.substr(folder.size())};
  std::vector<fs::path> places;
  while (const auto after = cut_at(rest, '/').after) {
    places.emplace_back(rest = *after);
    if (cut_at(rest, '/').before.ends_with(".d")) break;  // as conf.d, always a subfolder
  }
  return places;
}

}  // namespace

Files::Files(Source main) : folder_(fs::path(main.name).parent_path()) { read(main, main_); }

ConfigLines Files::beside(std::string_view name) {
  ConfigLines lines;
  if (const auto source = open_beside(name)) read(*source, lines);
  return lines;
}

std::optional<Source> Files::open_beside(std::string_view name) {
  const fs::path path = folder_ / name;
  return is_file(path) ? std::optional(open(path)) : std::nullopt;
}

Source Files::open(const fs::path& path) {
  const std::string& name = texts_.emplace_back(printable(path.native()));
  return {name, texts_.emplace_back(read_file(path, limits::slurm_bytes))};
}

void Files::read(Source source, ConfigLines& lines) {
  if ((bytes_ += source.text.size()) > limits::slurm_bytes || ++file_count_ > limits::slurm_files)
    throw InputError(source.name,
                     fmt::format("the configuration is too large: the limit is {} MiB in {} files",
                                 limits::slurm_bytes >> 20, limits::slurm_files));
  if (source.text.find('\0') != std::string_view::npos)
    throw InputError(source.name, "it holds a NUL byte: save it as UTF-8 text");

  std::size_t number = 0, first_number = 1;
  std::string joined;
  const auto finish_line = [&] {
    if (!trimmed(joined).empty())
      read_line(trimmed(texts_.emplace_back(joined)), source.name, first_number, lines);
    joined.clear();
    first_number = number + 1;
  };
  for_each_piece(without_bom(source.text), '\n', [&](std::string_view piece) {
    ++number;
    if (trimmed(piece).find('\r') != std::string_view::npos)
      throw InputError(source.name, number, "a line ends in a bare CR: save it with LF or CRLF");
    if (!append_line(piece, joined)) finish_line();
  });
  finish_line();
}

void Files::read_line(std::string_view text, std::string_view file, std::size_t number,
                      ConfigLines& lines) {
  const std::string_view word = text.substr(0, text.find_first_of(" \t"));
  if (const Setting request{word, trimmed(text.substr(word.size())), file, number};
      request.is("Include"))
    return include(request, lines);
  const Setting& head = lines.emplace_back(text, file, number).head();
  if (head.is("Include")) head.fail("the file name follows a blank, without '='");
  if (head.is("ClusterName")) cluster_name_ = head.value;
}

void Files::include(const Setting& request, ConfigLines& lines) {
  for (const fs::path& path : included_paths(request)) {
    std::error_code unreadable;
    const fs::path identity = fs::canonical(path, unreadable);
    if (std::ranges::count(open_includes_, identity) > 0)
      request.fail(fmt::format("{} includes itself", quote(request.value)));
    open_includes_.push_back(identity);
    read(open(path), lines);
    open_includes_.pop_back();
  }
}

std::vector<fs::path> Files::included_paths(const Setting& request) {
  std::string_view written = request.value.substr(0, PATH_MAX);
  if (written.size() > 1 && written.starts_with('"') && written.ends_with('"'))
    written = written.substr(1, written.size() - 2);
  const std::string name =
      boost::replace_all_copy(std::string(written), "%c", cluster_name_.substr(0, NAME_MAX));
  auto paths = files_named(folder_ / name);
  if (paths.empty() && name.starts_with('/'))
    paths = copies_of(fs::path(name).lexically_normal(), request);
  else if (paths.empty() && !open_includes_.empty())
    paths = files_named(open_includes_.back().parent_path() / name);
  if (paths.empty()) request.fail(fmt::format("there is no file {}", quote(name)));
  return paths;
}

// A copy of a site's folder still says /etc/slurm/conf.d/nodes.conf.
std::vector<fs::path> Files::copies_of(const fs::path& original, const Setting& request) {
  for (const fs::path& place : places_within_site(original)) {
    auto paths = files_named(folder_ / place);
    if (paths.empty()) continue;
    if (const fs::path& first = originals_.emplace(place, original).first->second;
        first != original)
      request.fail(fmt::format("{} could be a copy of {} or of {}: give a relative path",
                               quote(place.native()), quote(first.native()),
                               quote(original.native())));
    return paths;
  }
  return {};
}

}  // namespace canopy::slurm
