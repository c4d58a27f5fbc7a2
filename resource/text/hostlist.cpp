#include "resource/text/hostlist.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "resource/error.hpp"
#include "resource/limits.hpp"
#include "resource/text/number.hpp"
#include "resource/text/quote.hpp"
#include "resource/text/split.hpp"

namespace canopy {
namespace {

constexpr auto npos = std::string_view::npos;

// Only leading zeros set a width.
std::size_t width_of(std::string_view digits) {
  return digits.size() > 1 && digits[0] == '0' ? digits.size() : 0;
}

// Whether an id that is padded to the width comes out as these digits.
bool fits_width(std::string_view digits, std::size_t width) {
  return width_of(digits) > 0 ? digits.size() == width : digits.size() >= width;
}

void append_padded(std::int64_t id, std::size_t width, std::string& out) {
  const std::size_t start = out.size();
  append_integer(id, out);
  if (const std::size_t length = out.size() - start; length < width)
    out.insert(start, width - length, '0');
}

// The first comma that is not between brackets, or else the size.
std::size_t element_end(std::string_view text) {
  bool in_brackets = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == ',' && !in_brackets) return i;
    if (text[i] == '[' || text[i] == ']') in_brackets = text[i] == '[';
  }
  return text.size();
}

void check_name_part(std::string_view part) {
  for (const unsigned char byte : part) {
    if (byte == '[' || byte == ']') throw InputError("a name can have only one pair of brackets");
    if (byte <= ' ' || byte > '~')
      throw InputError("a name can hold only printable ASCII, without blanks");
  }
}

}  // namespace

HostName split_host_name(std::string_view name) {
  std::size_t cut = name.size();
  while (cut > 0 && is_digit(name[cut - 1])) --cut;
  const auto number = parse_integer(name.substr(cut));
  if (!number) return {name, {}, std::nullopt};
  return {name.substr(0, cut), name.substr(cut), number};
}

void Hostlist::append(std::string_view text) {
  const std::size_t old_runs = runs_.size(), old_size = size_;
  try {
    for (std::string_view rest = text; !rest.empty();) {
      const std::size_t end = element_end(rest);
      if (end > 0) append_element(rest.substr(0, end));
      rest.remove_prefix(std::min(end + 1, rest.size()));
    }
  } catch (const InputError& error) {
    runs_.resize(old_runs);
    size_ = old_size;
    throw InputError("bad hostlist " + quote(text) + ": " + error.what());
  }
}

void Hostlist::append_element(std::string_view element) {
  const std::size_t open = element.find('['), close = element.find(']');
  if ((open == npos) != (close == npos) || close < open)
    throw InputError("its brackets do not pair up");
  const std::string_view prefix = element.substr(0, open);
  check_name_part(prefix);
  if (open == npos) return append_run({.prefix = std::string(prefix)});

  const std::string_view suffix = element.substr(close + 1);
  check_name_part(suffix);
  for_each_piece(element.substr(open + 1, close - open - 1), ',', [&](std::string_view piece) {
    const IdRange ids = parse_id_range(piece);
    append_run(
        {std::string(prefix), std::string(suffix), ids, width_of(cut_at(piece, '-').before)});
  });
}

void Hostlist::append_run(Run run) {
  if (run.prefix.size() + run.width + run.suffix.size() > limits::host_name_bytes)
    throw InputError(fmt::format("a name passes the limit of {} bytes", limits::host_name_bytes));
  const std::uint64_t hosts = run.ids ? run.ids->size() : 1;
  if (hosts > limits::hosts - size_)
    throw InputError(fmt::format("it passes the limit of {} hosts", limits::hosts));
  runs_.push_back(std::move(run));
  size_ += hosts;
}

void Hostlist::for_each(const std::function<void(std::string_view)>& visit) const {
  std::string name;
  for (const Run& run : runs_) {
    if (!run.ids) {
      visit(run.prefix);
      continue;
    }
    for (std::uint64_t i = 0; i < run.ids->size(); ++i) {
      name = run.prefix;
      append_padded(run.ids->first + static_cast<std::int64_t>(i), run.width, name);
      visit(name += run.suffix);
    }
  }
}

std::vector<std::string> Hostlist::expand() const {
  std::vector<std::string> names;
  names.reserve(size_);
  for_each([&](std::string_view name) { names.emplace_back(name); });
  return names;
}

HostSet::HostSet(const Hostlist& hosts) {
  std::map<Pattern, std::vector<IdRange>> ranges;
  for (const Hostlist::Run& run : hosts.runs()) {
    if (run.ids)
      ranges[{run.prefix, run.suffix, run.width}].push_back(*run.ids);
    else
      plain_.push_back(run.prefix);
  }
  std::ranges::sort(plain_);
  for (auto& [pattern, ids] : ranges)
    numbered_.emplace_hint(numbered_.end(), pattern, Idset(std::move(ids)));
}

// A prefix may end in digits and a suffix may begin with them, as in "n1[0-9]", so any stretch of
// digits in the name could be the id.
bool HostSet::contains(std::string_view name) const {
  for (std::size_t start = 0; start < name.size(); ++start)
    for (std::size_t end = start + 1; end <= name.size() && is_digit(name[end - 1]); ++end)
      if (contains(name.substr(0, start), name.substr(start, end - start), name.substr(end)))
        return true;
  return std::binary_search(plain_.begin(), plain_.end(), name);
}

bool HostSet::contains(std::string_view prefix, std::string_view digits,
                       std::string_view suffix) const {
  const auto id = parse_integer(digits);
  if (!id) return false;
  for (auto entry = numbered_.lower_bound(std::tuple(prefix, suffix, std::size_t{0}));
       entry != numbered_.end(); ++entry) {
    const auto& [entry_prefix, entry_suffix, width] = entry->first;
    if (entry_prefix != prefix || entry_suffix != suffix) break;
    if (fits_width(digits, width) && entry->second.contains(*id)) return true;
  }
  return false;
}

void HostlistWriter::add(std::string_view name) {
  const HostName host = split_host_name(name);
  if (range_ && host.number && host.prefix == prefix_) {
    if (*host.number - 1 == range_->last && fits_width(host.digits, width_)) {
      range_->last = *host.number;
      return;
    }
    close_range();
    ids_ += ',';
  } else {
    finish();
    if (started_) out_ += ',';
    started_ = true;
    out_ += prefix_ = host.prefix;
  }
  if (host.number) range_ = {*host.number, *host.number};
  width_ = width_of(host.digits);
}

void HostlistWriter::add(std::string_view stem, std::int64_t number) {
  if (number < 0) return add(stem);
  // The next of an open range needs no text. A prefix never ends in a digit.
  if (range_ && number - 1 == range_->last && width_ == 0 && stem == prefix_) {
    range_->last = number;
    return;
  }
  append_integer(number, name_ = stem);
  add(name_);
}

void HostlistWriter::finish() {
  if (!range_) return;
  const bool is_one_host = ids_.empty() && range_->size() == 1;
  close_range();
  out_ += is_one_host ? ids_ : '[' + ids_ + ']';
  ids_.clear();
}

void HostlistWriter::close_range() {
  append_padded(range_->first, width_, ids_);
  if (range_->size() > 1) append_padded(range_->last, width_, ids_ += '-');
  range_.reset();
}

}  // namespace canopy
