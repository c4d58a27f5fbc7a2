// The fields in a row of `sacct -P`. It quotes nothing, so a '|' in free text moves all later cells
// to the right, and a line break spreads the row over several lines.
#pragma once

#include <array>
#include <set>

#include "utils/sim/logs/table.hpp"

namespace canopy::sim::sacct {

enum Field : std::size_t {
  job_id,
  job_id_raw,
  submit,
  eligible,
  start,
  end,
  elapsed,
  elapsed_raw,
  limit,
  limit_raw,
  state,
  node_list,
  partition,
  constraints,
  ncpus,
  alloc_cpus,
  req_cpus,
  nnodes,
  alloc_nodes,
  alloc_tres,
  req_tres,
  alloc_gres,
  req_gres,
  req_mem,
  user_name,
  account_name,
  qos_name,
  job_priority,
  field_count
};

// The columns between two of free text move together, and they are taken to lie where most of their
// cells have the right form.
class Row {
 public:
  // `sacct -p` ends every line with one more '|'.
  Row(Table& table, bool ends_in_separator);

  // Takes in the table's present line, and further lines if the row goes on in them. False if the
  // line is only the rest of the last cell of the row before.
  bool read();

  Column operator[](Field field) const { return in_row_[field]; }
  std::string_view text(Field field) const {
    return field == constraints ? constraints_ : table_.text(in_row_[field]);
  }

 private:
  using Stretch = std::vector<Field>;  // from one column of free text up to the next

  std::string_view cell(Field field, std::size_t shift) const {
    return table_.cells()[in_header_[field].index + shift];
  }
  bool opens_a_row() const;
  void join_lines();
  std::size_t fitting(const Stretch& stretch, std::size_t shift) const;
  std::size_t best_shift(std::size_t stretch, std::size_t least, std::size_t most) const;
  void find_constraints(std::span<const std::size_t> shifts);
  [[noreturn]] void fail_in_doubt(Field field) const;

  Table& table_;
  const std::size_t width_;
  const bool ends_in_separator_;
  std::array<Column, field_count> in_header_, in_row_;
  std::vector<Stretch> stretches_{1};
  std::size_t constraints_stretch_ = 0;  // 0 if there is no such column
  std::vector<std::size_t> free_texts_;  // the columns that may hold a line break
  bool has_read_a_row_ = false;
  std::string constraints_;
  std::set<std::string, std::less<>> partitions_;  // of the rows that left no doubt
};

}  // namespace canopy::sim::sacct
