#include "utils/sim/logs/sacct_values.hpp"

#include <algorithm>
#include <utility>

#include "resource/text/duration.hpp"
#include "resource/text/names.hpp"
#include "resource/text/split.hpp"
#include "utils/sim/logs/numbers.hpp"

namespace canopy::sim::sacct {
namespace {

std::optional<std::int64_t> digits_up_to(std::string_view text, double most) {
  const auto number = parse_digits(text);
  return number && *number <= most ? number : std::nullopt;
}

// "HH:MM:SS" or "MM:SS". A spreadsheet lets the hours pass 24.
std::optional<Duration> parse_clock(std::string_view text) {
  const auto [first, rest] = cut_at(text, ':');
  if (!rest) return std::nullopt;
  const auto [second, third] = cut_at(*rest, ':');
  const auto hours = third ? digits_up_to(first, longest) : 0;
  const auto minutes = digits_up_to(third ? second : first, 59);
  const auto seconds = digits_up_to(third.value_or(second), 59);
  if (!hours || !minutes || !seconds) return std::nullopt;
  return Duration((*hours * 60 + *minutes) * 60 + *seconds);
}

// Each letter stands for 1024 of the one before. Without a letter, the number is in `unit`, which
// is also that of the result: ' ' for things that are counted.
std::optional<Amount> parse_scaled(std::string_view text, char unit, Range range) {
  constexpr std::string_view units = " KMGTP";
  int power = 0;
  if (!text.empty() && units.find(text.back()) != std::string_view::npos) {
    power = static_cast<int>(units.find(text.back())) - static_cast<int>(units.find(unit));
    text.remove_suffix(1);
  }
  const auto number = parse_number(text);
  if (!number) return std::nullopt;
  const double scaled = std::ldexp(*number, 10 * power);
  return range.holds(scaled) ? std::optional(rounded_up(scaled)) : std::nullopt;
}

// Adds up the items of a list. Slurm may list the same devices twice: in all, and by model.
class TresSum {
 public:
  void add(std::string_view key, std::string_view value) {
    if (key == "cpu") {
      tres_.cpus = checked(parse_count(value));
    } else if (key == "node") {
      tres_.nodes = checked(parse_count(value));
    } else if (key == "mem") {
      tres_.mebibytes = checked(parse_scaled(value, 'M', mebibytes));
    } else if (key.starts_with("gres/")) {
      const auto [name, model] = cut_at(key.substr(key.find('/') + 1), ':');
      add_gres(name, model.value_or(""), value);
    } else if (key.starts_with("license/")) {
      add_gres(key, "", value);
    }
  }

  void add_gres(std::string_view name, std::string_view model, std::string_view value) {
    if (name == "gpumem" || name == "gpuutil") return;  // these are measurements
    // Others, such as a bandwidth of 10G, may pass the limit for things that are counted.
    const Amount count = checked(parse_scaled(value, ' ', name == "gpu" ? counts : sizes));
    if (count == 0) return;
    Listed& listed = gres_[std::string(name)];
    (model.empty() ? listed.in_all : listed.by_model) += count;
    if (!model.empty()) listed.models.append(listed.models.empty() ? "" : "|").append(model);
  }

  void note_fault() { well_formed_ = false; }

  std::optional<Tres> finish() && {
    for (const auto& [name, listed] : gres_) {
      (name == "gpu" ? tres_.gpus : tres_.others[name]) = std::max(listed.in_all, listed.by_model);
      if ((name == "gpu" || name == "shard" || name == "mps") && tres_.gpu_models.empty() &&
          listed.by_model >= listed.in_all)
        tres_.gpu_models = listed.models;
    }
    if (!well_formed_ || !counts.holds(tres_.gpus)) return std::nullopt;
    return std::move(tres_);
  }

 private:
  struct Listed {
    Amount in_all = 0, by_model = 0;
    std::string models;
  };
  static constexpr Range sizes{0, 1e13};

  Amount checked(std::optional<Amount> amount) {
    if (!amount) note_fault();
    return amount.value_or(0);
  }

  Tres tres_;
  std::map<std::string, Listed> gres_;
  bool well_formed_ = true;
};

// Without the remarks in parentheses, which may hold commas and colons.
std::string without_remarks(std::string_view text) {
  std::string kept;
  bool in_remark = false;
  for (const char c : text) {
    if (c == '(' || c == ')')
      in_remark = c == '(';
    else if (!in_remark)
      kept += c;
  }
  return kept;
}

}  // namespace

std::optional<Time> parse_date(std::string_view text) {
  if (const auto seconds = digits_up_to(text, longest)) return time_at(*seconds);
  if (text.size() != 19 || text[4] != '-' || text[7] != '-' || (text[10] != 'T' && text[10] != ' '))
    return std::nullopt;
  const auto year = parse_digits(text.substr(0, 4)), month = parse_digits(text.substr(5, 2)),
             day = parse_digits(text.substr(8, 2));
  const auto clock = parse_clock(text.substr(11));
  if (!year || !month || !day || !clock || *clock >= std::chrono::days(1)) return std::nullopt;
  const auto date = std::chrono::year(static_cast<int>(*year)) / static_cast<int>(*month) /
                    static_cast<int>(*day);
  if (!date.ok()) return std::nullopt;
  const Time time = std::chrono::sys_days(date) + *clock;
  return times.holds(seconds_of(time)) ? std::optional(time) : std::nullopt;
}

std::optional<Duration> parse_elapsed(std::string_view text) {
  const auto [first, rest] = cut_at(text, '-');
  const auto days = rest ? digits_up_to(first, longest) : 0;
  const auto clock = parse_clock(rest.value_or(first));
  if (!days || !clock) return std::nullopt;
  const Duration length = std::chrono::days(*days) + *clock;
  return times.holds(length.count()) ? std::optional(length) : std::nullopt;
}

std::optional<Duration> parse_limit(std::string_view text) {
  if (const auto length = parse_elapsed(text)) return length;
  const std::string word = lower_case(text);
  if (word.empty() || word == "unlimited" || word == "partition_limit" || word == "invalid")
    return Duration{0};
  return std::nullopt;
}

std::optional<Amount> parse_count(std::string_view text) { return parse_scaled(text, ' ', counts); }

std::optional<Amount> parse_amount(std::string_view text, char unit) {
  return parse_scaled(text, unit, {0, any_number.most});
}

std::optional<Duration> parse_configured_time(std::string_view text) {
  const auto seconds = parse_slurm_time(text);
  return seconds ? std::optional(whole_seconds(std::min(*seconds, longest))) : std::nullopt;
}

std::optional<double> parse_weight(std::string_view text) {
  const auto number = parse_number(text);
  return number && Range{0, UINT32_MAX}.holds(*number) ? number : std::nullopt;
}

bool is_unlimited(std::string_view text) {
  return lower_case(text) == "unlimited" || lower_case(text) == "infinite";
}

std::optional<Tres> parse_tres(std::string_view text) {
  if (text.empty()) return Tres{};
  TresSum sum;
  for_each_piece(text, ',', [&](std::string_view item) {
    if (const auto [key, value] = cut_at(item, '='); value)
      sum.add(key, *value);
    else
      sum.note_fault();
  });
  return std::move(sum).finish();
}

std::optional<Tres> parse_gres(std::string_view text) {
  // Some releases print the number by which Slurm knows its GPU plugin.
  constexpr std::string_view gpu_plugin = "7696487";
  TresSum sum;
  std::string list = without_remarks(text);
  std::ranges::replace(list, '=', ':');
  for_each_piece(list, ',', [&](std::string_view item) {
    for (const std::string_view prefix : {"PER_NODE:", "gres:", "gres/"})
      if (item.starts_with(prefix)) item.remove_prefix(prefix.size());
    if (item.empty()) return;
    const auto [name, rest] = cut_at(item, ':');
    auto [model, count] = cut_at(rest.value_or("1"), ':');
    if (!count) count = parse_scaled(model, ' ', any_number) ? std::exchange(model, "") : "1";
    sum.add_gres(name == gpu_plugin ? "gpu" : name, model, *count);
  });
  return std::move(sum).finish();
}

std::optional<ReqMem> parse_req_mem(std::string_view text) {
  using Per = ReqMem::Per;
  if (text.empty() || text.ends_with('?')) return ReqMem{};
  const Per per = text.ends_with('n') ? Per::node : text.ends_with('c') ? Per::cpu : Per::job;
  if (per != Per::job) text.remove_suffix(1);
  const auto amount = parse_scaled(text, 'M', mebibytes);
  if (!amount) return std::nullopt;
  // Old records mark a figure for each CPU by this bit, which later releases print as a part of it.
  constexpr Amount per_cpu_bit = Amount{1} << 31;
  if (per == Per::node && *amount >= per_cpu_bit) return ReqMem{Per::cpu, *amount - per_cpu_bit};
  return ReqMem{per, *amount};
}

}  // namespace canopy::sim::sacct
