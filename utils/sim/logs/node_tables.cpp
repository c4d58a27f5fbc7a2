// Lists of nodes, and of changes to their capacity.
#include <algorithm>
#include <array>
#include <unordered_map>

#include "resource/text/names.hpp"
#include "resource/text/quote.hpp"
#include "utils/sim/logs/records.hpp"
#include "utils/sim/logs/table.hpp"

namespace canopy::sim {
namespace {

struct NodeDialect {
  std::string_view name, cpus, gpus, gpu_type, memory;
  double units_in_a_cpu = 1;
};

constexpr NodeDialect node_dialects[] = {
    {"name", "cpus", "gpus", "gpu_type", "memory"},
    {"sn", "cpu_milli", "gpu", "model", "memory_mib", 1000},              // Alibaba's openb
    {"node_name", "cpu_num", "gpu_capacity_num", "gpu_model", "memory"},  // Alibaba's node_info_df
};

Header header_in(const LineReader& lines, const NodeDialect& dialect) {
  return find_header(lines, std::array{dialect.name, dialect.cpus, dialect.gpus, dialect.gpu_type});
}

void require_room(const Table& table, std::size_t rows) {
  if (rows == limits::log_records)
    table.fail(fmt::format("the file passes the limit of {} rows", limits::log_records));
}

bool names_a_sum(std::string_view name) {
  constexpr std::string_view sums[] = {"total", "totals", "grand total", "subtotal", "sum"};
  if (name.ends_with(':')) name.remove_suffix(1);
  return std::ranges::count(sums, lower_case(name)) > 0;
}

class NodeList {
 public:
  NodeList(LineReader& lines, const NodeDialect& dialect)
      : dialect_(dialect), table_(lines, header_in(lines, dialect)) {}

  Rows<NodeRecord> read() {
    std::vector<NodeRecord> nodes;
    std::unordered_map<std::string, std::uint32_t> line_of;
    while (table_.next_row()) {
      require_room(table_, nodes.size());
      const NodeRecord& node = nodes.emplace_back(read_node());
      if (const auto [first, is_new] = line_of.try_emplace(node.name, node.line); !is_new)
        table_.fail(fmt::format("{} {} is already used on line {}", name_.name, quote(node.name),
                                first->second));
    }
    if (nodes.empty()) table_.fail("no node follows the header");
    return {std::move(nodes), table_.unused_columns()};
  }

 private:
  NodeRecord read_node() const {
    const double units = dialect_.units_in_a_cpu;
    NodeRecord node{
        .name = std::string(table_.required_text(name_)),
        .cpus = hundredths(table_.required_number(cpus_, {0, counts.most * units}) / units),
        .gpus = hundredths(table_.number(gpus_, counts).value_or(0)),
        .gpu_type = std::string(table_.text(gpu_type_)),
        .line = table_.line()};
    // A result lists a job's nodes with semicolons between them.
    if (node.name.find(';') != std::string::npos) table_.must_be(name_, "a name without ';'");
    if (names_a_sum(node.name)) table_.fail("a row of totals would be read as a node; remove it");
    if (node.cpus == 0) table_.must_be(cpus_, "above 0");
    if (const auto memory = table_.number(memory_, mebibytes))
      node.memory = static_cast<Amount>(*memory);
    read_power(node);
    return node;
  }

  void read_power(NodeRecord& node) const {
    Range mhz = positive_counts;
    node.min_mhz = table_.whole(min_mhz_, mhz);
    mhz.least = node.min_mhz.value_or(mhz.least);
    node.max_mhz = table_.whole(max_mhz_, mhz);
    mhz.most = node.max_mhz.value_or(mhz.most);
    node.start_mhz = table_.whole(start_mhz_, mhz);
    if (!node.start_mhz) node.start_mhz = node.max_mhz;
    node.idle_watts = table_.number(idle_watts_, counts);
    node.max_watts = table_.number(max_watts_, {node.idle_watts.value_or(0), counts.most});
  }

  const NodeDialect& dialect_;
  Table table_;
  const Column name_ = table_.require(dialect_.name), cpus_ = table_.require(dialect_.cpus),
               gpus_ = table_.find(dialect_.gpus), gpu_type_ = table_.find(dialect_.gpu_type),
               memory_ = table_.find(dialect_.memory), min_mhz_ = table_.find("min_mhz"),
               max_mhz_ = table_.find("max_mhz"), start_mhz_ = table_.find("start_mhz"),
               idle_watts_ = table_.find("idle_watts"), max_watts_ = table_.find("max_watts");
};

// An empty cell is all that the node has.
Amount read_share(const Table& table, Column column, Amount size) {
  const auto number = table.number(column, counts);
  if (!number) return size;
  if (hundredths(*number) > size)
    table.must_be(column, fmt::format("at most the node's {}",
                                      static_cast<double>(size) / hundredths_in_one));
  return hundredths(*number);
}

}  // namespace

bool is_node_list(std::string_view path) {
  const std::string extension = extension_of(path);
  return extension == ".csv" || extension == ".tsv";
}

Rows<NodeRecord> read_nodes(const Input& input) {
  LineReader lines(input);
  const auto known = [&](const NodeDialect& dialect) { return header_in(lines, dialect).known; };
  return NodeList(lines, *std::ranges::max_element(node_dialects, {}, known)).read();
}

Rows<CapacityChange> read_capacity(const Input& input, std::span<const NodeRecord> nodes) {
  std::unordered_map<std::string_view, std::uint32_t> index_of;
  for (std::uint32_t i = 0; i < nodes.size(); ++i) index_of.emplace(nodes[i].name, i);

  constexpr std::string_view names[] = {"time", "name", "cpus", "gpus"};
  LineReader lines(input);
  Table table(lines, find_header(lines, names));
  const Column time = table.require("time"), name = table.require("name"),
               cpus = table.require("cpus"), gpus = table.require("gpus");
  std::vector<CapacityChange> changes;
  while (table.next_row()) {
    require_room(table, changes.size());
    const auto found = index_of.find(table.required_text(name));
    if (found == index_of.end()) table.must_be(name, "a node of the machine");
    const NodeRecord& node = nodes[found->second];
    changes.push_back({time_at(rounded(table.required_number(time, times))), found->second,
                       read_share(table, cpus, node.cpus), read_share(table, gpus, node.gpus)});
  }
  std::ranges::stable_sort(changes, {}, &CapacityChange::time);
  return {std::move(changes), table.unused_columns()};
}

}  // namespace canopy::sim
