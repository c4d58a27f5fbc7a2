#include "utils/kube/objects/resources.hpp"

#include <algorithm>
#include <boost/multiprecision/cpp_int.hpp>

#include "resource/graph.hpp"
#include "resource/text/number.hpp"
#include "resource/text/quote.hpp"
#include "resource/text/split.hpp"

namespace canopy::kube {
namespace {

struct Scale {
  std::int64_t tens = 0, twos = 0;
};

std::optional<Scale> scale_of(std::string_view suffix) {
  constexpr std::string_view decimal = "num kMGTPE", binary = " KMGTPE";
  if (suffix.empty()) return Scale{};
  if (suffix[0] == ' ') return std::nullopt;
  if (const std::size_t step = decimal.find(suffix); suffix.size() == 1 && step != suffix.npos)
    return Scale{.tens = 3 * (std::int64_t(step) - 3)};
  if (const std::size_t step = binary.find(suffix[0]);
      suffix.substr(1) == "i" && step != suffix.npos)
    return Scale{.twos = 10 * std::int64_t(step)};
  if (suffix[0] != 'e' && suffix[0] != 'E') return std::nullopt;
  const auto exponent = parse_integer(suffix.substr(suffix.substr(1).starts_with('+') ? 2 : 1));
  // Further out, any number is as good as 0, or more than any node has.
  return exponent ? std::optional(Scale{.tens = std::clamp<std::int64_t>(*exponent, -200, 200)})
                  : std::nullopt;
}

void add(Resources& sum, const Resources& more) {
  for (const auto& [name, amount] : more)
    sum[name] = std::min(sum[name] + amount, more_than_any_node);
}

void raise(Resources& peak, const Resources& other) {
  for (const auto& [name, amount] : other) peak[name] = std::max(peak[name], amount);
}

// While a container is being resized, it may have the old size or the new.
Resources requests_of(const Value& container, std::span<const Value> statuses) {
  Resources requests = read_resources(field(container, "resources", "requests"), Round::up);
  for (const Value& status : statuses) {
    if (text_at(status, "name") != text_at(container, "name")) continue;
    raise(requests, read_resources(field(status, "resources", "requests"), Round::up));
    raise(requests, read_resources(field(status, "allocatedResources"), Round::up));
  }
  return requests;
}

}  // namespace

bool is_counted_in_bytes(std::string_view resource) {
  return resource == "memory" || resource == "ephemeral-storage" || resource == "storage" ||
         resource.starts_with("hugepages-");
}

Amount parse_quantity(std::string_view text, int shift, Round round) {
  using Exact = boost::multiprecision::cpp_int;
  constexpr std::size_t longest = 100;
  const std::string_view rest = text.substr(text.starts_with('+') ? 1 : 0);
  const std::string_view number = rest.substr(0, rest.find_first_not_of("0123456789."));
  const auto scale = scale_of(rest.substr(number.size()));
  const auto points = std::size_t(std::ranges::count(number, '.'));
  if (!scale || points > 1 || number.size() == points || number.size() > longest)
    throw InputError(quote(text) + " is no quantity of 0 or more");

  Exact digits = 0;
  for (const char digit : number)
    if (digit != '.') digits = digits * 10 + (digit - '0');
  const std::int64_t tens =
      scale->tens + shift - std::ssize(cut_at(number, '.').after.value_or(""));
  const Exact power = pow(Exact(10), unsigned(std::abs(tens)));
  digits <<= scale->twos;
  if (tens >= 0)
    digits *= power;
  else
    digits = (digits + (round == Round::up ? Exact(power - 1) : Exact(0))) / power;
  return digits > unlimited ? unlimited : Amount(digits);
}

Resources read_resources(const Value& map, Round round) {
  Resources resources;
  for (const Value& member : members_of(map)) {
    const bool is_cpu = member.key() == "cpu";
    const Amount factor = is_cpu || is_counted_in_bytes(member.key()) ? 1 : parts_per_unit;
    const Amount amount = member.parsed_by(
        [&](std::string_view text) { return parse_quantity(text, is_cpu ? 3 : 0, round); });
    if (amount > 0)
      resources.emplace(member.key(), std::min(amount, more_than_any_node / factor) * factor);
  }
  return resources;
}

Resources read_requests(const Value& pod) {
  const Value &spec = field(pod, "spec"), &status = field(pod, "status");
  Resources running, starting;
  for (const Value& container : items_at(spec, "initContainers")) {
    Resources own = requests_of(container, items_at(status, "initContainerStatuses"));
    add(own, running);
    if (text_at(container, "restartPolicy") == "Always")
      running = std::move(own);
    else
      raise(starting, own);
  }
  for (const Value& container : items_at(spec, "containers"))
    add(running, requests_of(container, items_at(status, "containerStatuses")));
  raise(running, starting);
  for (const auto& [name, amount] : read_resources(field(spec, "resources", "requests"), Round::up))
    if (name == "cpu" || name == "memory" || name.starts_with("hugepages-")) running[name] = amount;
  add(running, read_resources(field(spec, "overhead"), Round::up));
  running["pods"] = parts_per_unit;
  return running;
}

}  // namespace canopy::kube
