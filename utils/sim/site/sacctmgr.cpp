// Associations and QOS, as `sacctmgr -P show` prints them.
#include "resource/text/names.hpp"
#include "resource/text/quote.hpp"
#include "resource/text/split.hpp"
#include "utils/sim/logs/sacct_values.hpp"
#include "utils/sim/logs/table.hpp"
#include "utils/sim/site/readers.hpp"

namespace canopy::sim {
namespace {

// sacctmgr heads some columns otherwise than its format= names them.
using Spellings = std::array<std::string_view, 3>;

template <class Rules>
struct LimitColumn {
  Spellings names;
  Limits Rules::*limits;
  std::optional<Measure> measure;  // or else a list of resources
};

constexpr LimitColumn<AssociationRules> association_limits[] = {
    {{"MaxJobs"}, &AssociationRules::per_user, Measure::jobs},
    {{"MaxSubmit", "MaxSubmitJobs"}, &AssociationRules::per_user, Measure::submitted},
    {{"MaxTRES", "MaxTRESPerJob"}, &AssociationRules::per_job, {}},
    {{"MaxWall", "MaxWallDurationPerJob"}, &AssociationRules::per_job, Measure::seconds},
    {{"GrpJobs"}, &AssociationRules::group, Measure::jobs},
    {{"GrpSubmit", "GrpSubmitJobs"}, &AssociationRules::group, Measure::submitted},
    {{"GrpTRES"}, &AssociationRules::group, {}}};

constexpr LimitColumn<QosRules> qos_limits[] = {
    {{"MaxJobsPU", "MaxJobsPerUser", "MaxJobs"}, &QosRules::per_user, Measure::jobs},
    {{"MaxSubmitPU", "MaxSubmitJobsPU", "MaxSubmitJobsPerUser"},
     &QosRules::per_user,
     Measure::submitted},
    {{"MaxTRESPU", "MaxTRESPerUser"}, &QosRules::per_user, {}},
    {{"MaxJobsPA", "MaxJobsPerAccount"}, &QosRules::per_account, Measure::jobs},
    {{"MaxSubmitPA", "MaxSubmitJobsPA", "MaxSubmitJobsPerAccount"},
     &QosRules::per_account,
     Measure::submitted},
    {{"MaxTRESPA", "MaxTRESPerAccount"}, &QosRules::per_account, {}},
    {{"MaxTRES", "MaxTRESPerJob"}, &QosRules::per_job, {}},
    {{"MaxWall", "MaxWallDurationPerJob"}, &QosRules::per_job, Measure::seconds},
    {{"GrpJobs"}, &QosRules::group, Measure::jobs},
    {{"GrpSubmit", "GrpSubmitJobs"}, &QosRules::group, Measure::submitted},
    {{"GrpTRES"}, &QosRules::group, {}}};

template <class Rules>
class RulesTable {
 public:
  RulesTable(const Input& input, std::span<const std::string_view> usual_names,
             std::span<const LimitColumn<Rules>> limits, Site& site)
      : lines_(input), table_(lines_, find_header(lines_, usual_names)), site_(site) {
    for (const LimitColumn<Rules>& limit : limits) limits_.emplace_back(find(limit.names), &limit);
    const std::vector<std::string>& names = table_.header().names;
    for (std::size_t i = 0; i < names.size(); ++i) {
      const std::string key = column_key(names[i]);
      const bool is_known =
          std::ranges::any_of(limits_, [&](const auto& each) { return each.first.index == i; });
      if (!is_known && (key.starts_with("max") || key.starts_with("grp") ||
                        key.starts_with("min") || key == "preempt" || key == "flags"))
        others_.push_back({names[i], i});
    }
  }

  Table* operator->() { return &table_; }

  Column find(const Spellings& names) {
    for (const std::string_view name : names)
      if (const Column column = name.empty() ? Column{} : table_.find(name)) return column;
    return {};
  }

  void read_limits(Rules& rules) {
    for (const auto& [column, limit] : limits_) {
      const std::string_view text = table_.text(column);
      if (text.empty() || text == "-1" || sacct::is_unlimited(text)) continue;
      Limits& limits = rules.*limit->limits;
      if (!limit->measure) {
        for_each_piece(text, ',', [&, own = column](std::string_view item) {
          read_resource(own, item, limits);
        });
      } else if (limit->measure != Measure::seconds) {
        limits[*limit->measure] = table_.required_number(column, {0, any_number.most});
      } else if (const auto time = sacct::parse_configured_time(text)) {
        limits[Measure::seconds] = double(time->count());
      } else {
        table_.must_be(column, "a time such as 1-12:00:00");
      }
    }
    for (const Column column : others_)
      if (!table_.text(column).empty()) site_.not_modelled.emplace(column.name);
  }

 private:
  void read_resource(Column column, std::string_view item, Limits& limits) {
    constexpr std::pair<std::string_view, Measure> known[] = {{"cpu", Measure::cpus},
                                                              {"mem", Measure::memory},
                                                              {"node", Measure::nodes},
                                                              {"gres/gpu", Measure::gpus},
                                                              {"billing", Measure::billing}};
    const auto [written, value] = cut_at(item, '=');
    const std::string name = lower_case(trimmed(written));
    if (value == "-1") return;
    const auto amount = sacct::parse_amount(trimmed(value.value_or("")), name == "mem" ? 'M' : ' ');
    if (!amount) table_.must_be(column, "a list such as cpu=64,mem=256G,gres/gpu=4");
    const auto* const resource =
        std::ranges::find(known, name, [](const auto& each) { return each.first; });
    if (resource == std::end(known))
      site_.not_modelled.insert(fmt::format("{} for {}", column.name, name));
    else
      limits[resource->second] = double(*amount);
  }

  LineReader lines_;
  Table table_;
  Site& site_;
  std::vector<std::pair<Column, const LimitColumn<Rules>*>> limits_;
  std::vector<Column> others_;  // that shape waits and are not modelled
};

struct AssociationRow {
  AssociationRules rules;
  std::uint32_t line;
  std::size_t depth = 0;
};

// The root comes first, then the accounts from the top down, then the users.
void order_by_depth(const std::string& path, std::vector<AssociationRow>& rows) {
  constexpr std::size_t deepest = 64;
  std::map<std::string_view, const AssociationRow*> accounts;
  for (const AssociationRow& row : rows)
    if (row.rules.user.empty()) accounts[row.rules.account] = &row;
  for (AssociationRow& row : rows) {
    if (!row.rules.user.empty()) row.depth = deepest + 1;
    std::set<const AssociationRow*> seen;
    for (const AssociationRow* above = &row;
         above && above->rules.user.empty() && above->rules.account != AssociationRules::root;) {
      const AssociationRules& rules = above->rules;
      if (!seen.insert(above).second)
        throw InputError(path, above->line,
                         fmt::format("the account {} lies beneath itself", quote(rules.account)));
      if (++row.depth > deepest)
        throw InputError(path, row.line, fmt::format("accounts lie at most {} deep", deepest));
      const auto parent = accounts.find(rules.parent);
      if (parent == accounts.end() && !rules.parent.empty() &&
          rules.parent != AssociationRules::root)
        throw InputError(path, above->line,
                         fmt::format("no row defines the parent {}", quote(rules.parent)));
      above = parent == accounts.end() ? nullptr : parent->second;
    }
  }
  std::ranges::stable_sort(rows, {}, &AssociationRow::depth);
}

}  // namespace

void read_associations(const Input& input, Site& site) {
  constexpr std::string_view usual[] = {"Account", "User",      "Par Name", "ParentName",
                                        "Share",   "Partition", "MaxJobs"};
  RulesTable<AssociationRules> table(input, usual, association_limits, site);
  const Column account = table->require("Account"), user = table->require("User"),
               parent = table.find({"Par Name", "ParentName"}),
               partition = table->find("Partition"),
               shares = table.find({"Share", "Fairshare", "RawShares"}),
               priority = table->find("Priority");
  std::vector<AssociationRow> rows;
  std::map<std::tuple<std::string, std::string, std::string>, std::uint32_t> lines;
  while (table->next_row()) {
    AssociationRules rules{
        .account = std::string(table->required_text(account)),
        .user = std::string(table->text(user)),
        .parent = std::string(table->text(parent)),
        .partition = std::string(table->text(user).empty() ? "" : table->text(partition)),
        .priority = table->number(priority, {0, any_number.most})};
    rules.shares = lower_case(table->text(shares)) == "parent"
                       ? std::nullopt
                       : std::optional(table->number(shares, {0, any_number.most}).value_or(1));
    table.read_limits(rules);
    const auto [first, is_new] =
        lines.try_emplace({rules.account, rules.user, rules.partition}, table->line());
    if (!is_new)
      table->fail(fmt::format(
          "line {} has the same association; list one cluster only, and the column Partition",
          first->second));
    if (rows.size() == limits::slurm_associations)
      table->fail(
          fmt::format("the file passes the limit of {} associations", limits::slurm_associations));
    rows.push_back({std::move(rules), table->line()});
  }
  order_by_depth(input.path, rows);
  for (AssociationRow& row : rows) site.rules.associations.push_back(std::move(row.rules));
}

void read_qos(const Input& input, Site& site) {
  constexpr std::string_view usual[] = {"Name",      "Priority", "UsageFactor",
                                        "MaxJobsPU", "MaxWall",  "GrpTRES"};
  RulesTable<QosRules> table(input, usual, qos_limits, site);
  const Column name = table->require("Name"), priority = table->find("Priority"),
               usage_factor = table->find("UsageFactor");
  while (table->next_row()) {
    QosRules rules{table->number(priority, {0, any_number.most}).value_or(0),
                   table->number(usage_factor, {0, any_number.most}).value_or(1)};
    table.read_limits(rules);
    if (site.rules.qos.size() == limits::slurm_associations)
      table->fail(fmt::format("the file passes the limit of {} QOS", limits::slurm_associations));
    if (!site.rules.qos.emplace(table->required_text(name), std::move(rules)).second)
      table->fail(fmt::format("the QOS {} is listed twice", quote(table->text(name))));
  }
}

}  // namespace canopy::sim
