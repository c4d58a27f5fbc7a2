#include "graphs/slurm/gres.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "graphs/vertex_product.hpp"
#include "resource/text/names.hpp"
#include "resource/text/number.hpp"
#include "resource/text/quote.hpp"
#include "resource/text/split.hpp"

namespace canopy::slurm {
namespace {

// "4", or "4K" for 4096.
std::int64_t read_count(const Setting& setting, std::string_view text) {
  constexpr std::string_view suffixes = "kmgtp";
  constexpr std::size_t bits_per_suffix = 10;
  constexpr std::int64_t most = std::int64_t{1} << 52;  // so that a line's counts can be added up
  const std::size_t suffix = text.empty() ? text.npos : suffixes.find(lower_case(text).back());
  const std::size_t bits = suffix == text.npos ? 0 : bits_per_suffix * (suffix + 1);
  const auto number = parse_digits(text.substr(0, text.size() - (bits > 0 ? 1 : 0)));
  if (!number) setting.fail(fmt::format("a count must be a whole number, got {}", quote(text)));
  if (*number > most >> bits) setting.fail(fmt::format("the count {} is too large", quote(text)));
  return *number << bits;
}

Gres read_one(const Setting& setting, std::string_view text) {
  std::vector<std::string_view> fields;
  for_each_piece(text, ':', [&](std::string_view field) { fields.push_back(field); });
  Gres gres{lower_case(fields.front())};
  fields.erase(fields.begin());
  gres.is_consumable =
      std::erase_if(fields, [](auto field) { return lower_case(field) == "no_consume"; }) == 0;
  if (gres.name.empty() || fields.size() > 2)
    setting.fail(fmt::format("expected NAME[:TYPE][:no_consume]:COUNT, got {}", quote(text)));
  // A word that follows the name alone is a type, of which there is one.
  const bool lacks_count =
      fields.size() == 1 && lower_case(fields[0]).find_first_of("abcdefghijklmnopqrstuvwxyz") == 0;
  if (!fields.empty() && !lacks_count) gres.count = read_count(setting, fields.back());
  if (fields.size() == 2 || lacks_count) gres.type = fields.front();
  return gres;
}

// The GPUs that gres.conf describes, in its order.
std::vector<Gpu> listed_gpus(const NodeGres& node, std::size_t most) {
  std::vector<Gpu> gpus;
  for (const GresLine* line : node.lines) {
    if (line->gres.name != "gpu") continue;
    for (std::int64_t each = 0; each < line->gres.count && gpus.size() < most; ++each)
      gpus.push_back(
          {line->gres.type, line->files.empty() ? std::string_view() : line->files[each]});
  }
  return gpus;
}

// Gives the GPUs the types of slurm.conf. One that gres.conf has given such a type keeps it, since
// the order of gres.conf is that of the devices.
void apply_stated_types(const NodeGres& node, std::vector<Gpu>& gpus) {
  std::map<std::string_view, std::int64_t> left;
  for (const Gres& gres : node.stated)
    if (gres.name == "gpu") left[gres.type] += gres.count;
  std::vector<Gpu*> open;
  for (Gpu& gpu : gpus)
    if (const auto type = left.find(gpu.model);
        gpu.model.empty() || type == left.end() || type->second == 0)
      open.push_back(&gpu);
    else
      --type->second;
  auto next = open.begin();
  for (const Gres& gres : node.stated) {
    if (gres.name != "gpu") continue;
    for (std::int64_t each = 0; each < gres.count && left[gres.type] > 0; ++each, ++next) {
      --left[gres.type];
      if (!gres.type.empty()) (*next)->model = gres.type;
    }
  }
}

using Parts = std::int64_t Gpu::*;

// Spreads the count evenly over the GPUs of its type, or else over all.
void spread(const Gres& gres, Parts parts, std::vector<Gpu>& gpus) {
  auto takers = std::ranges::count(gpus, gres.type, &Gpu::model);
  const bool is_for_all = gres.type.empty() || takers == 0;
  if (is_for_all) takers = std::ssize(gpus);
  std::int64_t left = gres.count;
  for (Gpu& gpu : gpus) {
    if (!is_for_all && gpu.model != gres.type) continue;
    const std::int64_t share = (left + takers - 1) / takers;
    gpu.*parts += share;
    left -= share;
    --takers;
  }
}

// Divides the GPUs into the shards or MPS shares called `name`.
void divide(const NodeGres& node, std::string_view name, Parts parts, std::vector<Gpu>& gpus) {
  std::map<std::string_view, std::int64_t> by_file;
  const Gres* listed = nullptr;
  for (const GresLine* line : node.lines) {
    if (line->gres.name != name) continue;
    listed = &line->gres;
    for (const std::string& file : line->files)
      by_file[file] = (listed->count + std::ssize(line->files) - 1) / std::ssize(line->files);
  }
  bool is_given_by_file = false;
  for (Gpu& gpu : gpus)
    if (const auto found = by_file.find(gpu.file); found != by_file.end()) {
      gpu.*parts = found->second;
      is_given_by_file = true;
    }
  if (is_given_by_file) return;
  for (const Gres& gres : node.stated)
    if (gres.name == name) spread(gres, parts, gpus);
  if (listed && !node.states(name)) spread(*listed, parts, gpus);
}

}  // namespace

std::vector<Gres> read_gres(const Setting& setting) {
  std::vector<Gres> all;
  for (std::string_view text = setting.value; !text.empty();) {
    std::size_t end = std::min(text.find_first_of(",("), text.size());
    if (end > 0) all.push_back(read_one(setting, text.substr(0, end)));
    // scontrol prints the sockets after a count, as in "gpu:2(S:0,1)".
    if (text.substr(end).starts_with('(') && (end = text.find(')', end)) == text.npos)
      setting.fail("the closing parenthesis is missing");
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return all;
}

std::optional<GresLine> read_gres_line(const ConfigLine& line, NameLists& lists) {
  constexpr std::string_view heads[] = {"NodeName", "Name"};
  enum Field { nodes, name, type, count, file, multiple_files };
  constexpr Key keys[] = {{"NodeName"}, {"Name"},          {"Type"},
                          {"Count"},    {"File", "Files"}, {"MultipleFiles"}};
  refuse_slip(line.head(), heads);
  const auto given = line.settings(keys);
  if (!given[name]) return std::nullopt;
  GresLine read{{lower_case(given[name]->value)}, *given[name], given[nodes]};
  Gres& gres = read.gres;
  if (gres.name != "gpu" && !gres.is_part_of_gpu()) return std::nullopt;

  if (given[type]) gres.type = given[type]->value;
  if (given[file] && given[multiple_files]) given[file]->fail("it cannot go with MultipleFiles");
  if (given[file])
    lists.for_each(*given[file], [&](std::string_view each) { read.files.emplace_back(each); });
  // These are the files of one device, such as a MIG slice.
  if (given[multiple_files]) read.files.emplace_back(given[multiple_files]->value);

  const std::int64_t files = std::ssize(read.files);
  gres.count = given[count] ? read_count(*given[count], given[count]->value)
                            : std::max<std::int64_t>(files, 1);
  if (gres.name == "gpu" && files > 0 && files != gres.count)
    given[count]->fail(fmt::format("it is {}, but {} names {}", gres.count,
                                   given[file] ? "File" : "MultipleFiles", files));
  return read;
}

bool NodeGres::states(std::string_view name) const {
  return std::ranges::count(stated, name, &Gres::name) > 0;
}

std::size_t NodeGres::gpu_count() const {
  std::size_t count = 0;
  const auto add = [&](const Gres& gres) {
    if (gres.name == "gpu") count = vertex_product(count + gres.count, 1);
  };
  std::ranges::for_each(stated, add);
  if (!states("gpu"))
    for (const GresLine* line : lines) add(line->gres);
  return count;
}

std::vector<Gpu> NodeGres::gpus() const {
  const std::size_t count = gpu_count();
  if (count == 0) return {};
  std::vector<Gpu> gpus = listed_gpus(*this, count);
  gpus.resize(count);
  apply_stated_types(*this, gpus);
  divide(*this, "shard", &Gpu::shards, gpus);
  divide(*this, "mps", &Gpu::mps, gpus);
  return gpus;
}

}  // namespace canopy::slurm
