// Lists of host names, written as in Flux RFC 29: "login,n[008-010]".
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "resource/text/idset.hpp"

namespace canopy {

// A name cut before its trailing digits. If there are none, or they pass 63 bits, there is no
// number and the prefix is the whole name.
struct HostName {
  std::string_view prefix, digits;
  std::optional<std::int64_t> number;
};
HostName split_host_name(std::string_view name);

// Names in order, repeats kept. Ranges stay ranges until they are expanded.
class Hostlist {
 public:
  // Hosts that differ only in a rising number, or a single host that is all prefix.
  struct Run {
    std::string prefix, suffix;
    std::optional<IdRange> ids;
    std::size_t width = 0;  // ids are padded with zeros to this many digits
  };

  Hostlist() = default;
  explicit Hostlist(std::string_view text) { append(text); }
  // Adds the hosts of another list. Throws InputError, with the cause alone, if it is malformed or
  // the whole passes limits::hosts.
  void append(std::string_view text);

  std::size_t size() const { return size_; }
  std::span<const Run> runs() const { return runs_; }
  void for_each(const std::function<void(std::string_view)>& visit) const;
  std::vector<std::string> expand() const;

 private:
  void append_element(std::string_view element);
  void append_run(Run run);

  std::vector<Run> runs_;
  std::size_t size_ = 0;
};

// The names of a hostlist as a set, which is searched without being expanded.
class HostSet {
 public:
  HostSet() = default;
  explicit HostSet(const Hostlist& hosts);

  bool contains(std::string_view name) const;

 private:
  using Pattern = std::tuple<std::string, std::string, std::size_t>;  // prefix, suffix and width

  bool contains(std::string_view prefix, std::string_view digits, std::string_view suffix) const;

  std::vector<std::string> plain_;  // sorted
  std::map<Pattern, Idset, std::less<>> numbered_;
};

// Folds names, in the order given, into one hostlist.
class HostlistWriter {
 public:
  // The text goes to the end of `out`, and is complete after finish().
  explicit HostlistWriter(std::string& out) : out_(out) {}

  void add(std::string_view name);
  // The same for a stem that is followed by a number, unless that is negative.
  void add(std::string_view stem, std::int64_t number);
  void finish();

 private:
  void close_range();

  std::string& out_;
  std::string prefix_, name_;
  std::string ids_;               // the closed ranges of the open bracket
  std::optional<IdRange> range_;  // the open range
  std::size_t width_ = 0;
  bool started_ = false;
};

}  // namespace canopy
