#include "match/walk/room_samples.hpp"

#include <cmath>

namespace canopy {
namespace {

constexpr Amount largest_byte = std::numeric_limits<std::uint8_t>::max();
constexpr std::uint8_t yes = 0xFF;  // as a mask

// Rounding up keeps the order of amounts, so no node is ruled out that has room.
std::uint8_t in_units(Amount amount, Amount unit) {
  return std::clamp<Amount>(divide_up(amount, unit), 0, largest_byte);
}

}  // namespace

RoomSamples::RoomSamples(const Ledger& ledger) { add_nodes(ledger.tree(), root_position); }

void RoomSamples::add_nodes(const Tree& tree, TreePosition top) {
  if (tree.class_of(top).is_node && tree.is_branch(top))
    nodes_.push_back(top);
  else if (tree.class_of(top).has_nodes)
    tree.for_each_child(top, [&](TreePosition child) { add_nodes(tree, child); });
}

void RoomSamples::prepare(const Ledger& ledger, std::span<const Total> needs, Duration duration) {
  constexpr std::size_t most_types = 4, most_bytes = 16 << 20;
  for (const Total need : needs)
    if (types_.size() < most_types && !level_of(need)) add_type(ledger.tree(), need.type);

  // A usual job covers about 16 instants. The spacing is left alone while it is near that.
  const int bits = std::bit_width(std::uint64_t(duration.count()));
  usual_bits_ += (bits - usual_bits_) / (usual_bits_ == 0 ? 1 : 32);
  const double best_bits = std::max(usual_bits_ - 5, 0.0);
  int spacing_bits = spacing_bits_;
  if (std::abs(best_bits - spacing_bits) > 1.5) spacing_bits = int(std::lround(best_bits));

  // A schedule that reaches very far gets a wider spacing.
  pages_.erase(pages_.begin(), pages_.upper_bound(first_from(ledger.now()) - page_length));
  if (pages_.size() * page_length * types_.size() * nodes_.size() > most_bytes)
    least_spacing_bits_ = spacing_bits_ + 1;
  spacing_bits = std::max(spacing_bits, least_spacing_bits_);
  if (std::exchange(spacing_bits_, spacing_bits) != spacing_bits) pages_.clear();
  catch_up(ledger);
}

void RoomSamples::add_type(const Tree& tree, TypeId type) {
  Amount most = 1;
  for (const SubtreeClass& family : tree.families())
    if (family.is_node) most = std::max(most, family.total(type));
  types_.push_back({type, divide_up(most, largest_byte)});
  pages_.clear();
}

std::optional<RoomSamples::Level> RoomSamples::level_of(Total need) const {
  const auto known = std::ranges::find(types_, need.type, &SampledType::type);
  if (known == types_.end()) return std::nullopt;
  return Level{std::size_t(known - types_.begin()), in_units(need.amount, known->unit)};
}

void RoomSamples::catch_up(const Ledger& ledger) {
  const Tree& tree = ledger.tree();
  const auto journal = ledger.planners().changes_since(
      std::exchange(changes_seen_, ledger.planners().change_count()));
  if (!journal) pages_.clear();
  if (pages_.empty()) return;
  for (const Change& change : *journal)
    for (auto [id, members] : tree.groups(change.block))
      for (members &= tree.class_of(id).is_node ? change.members : 0; members != 0;) {
        const TreePosition position = tree.member(change.block, pop_lowest(members));
        const auto node = std::ranges::lower_bound(nodes_, position);
        if (node == nodes_.end() || *node != position) continue;
        for (auto page = pages_.upper_bound(first_from(change.window.start) - page_length);
             page != pages_.end() && time_of(page->first) < change.window.end; ++page)
          sample(ledger, node - nodes_.begin(), *page, change.window);
      }
}

const RoomSamples::Lane* RoomSamples::rows_at(const Ledger& ledger, Instant instant) {
  const std::size_t lanes_at_an_instant = types_.size() * lanes();
  const auto [page, is_new] =
      pages_.try_emplace(instant - instant % page_length, page_length * lanes_at_an_instant);
  if (is_new)
    for (std::size_t node = 0; node < nodes_.size(); ++node)
      sample(ledger, node, *page, {epoch, Time::max()});
  return &page->second[instant % page_length * lanes_at_an_instant];
}

// Fills in the node's bytes for those instants of the page that lie in the window.
void RoomSamples::sample(const Ledger& ledger, std::size_t node, Pages::value_type& page,
                         Window window) {
  cost_ += 4;
  const Tree& tree = ledger.tree();
  const Instant first = page.first;
  window = {std::max(window.start, time_of(first)),
            std::min(window.end, time_of(first + page_length))};
  const auto fill = [&](Window stretch, std::size_t row, std::uint8_t room) {
    const std::size_t step = types_.size() * lanes();
    const std::size_t end = (first_from(std::min(stretch.end, window.end)) - first) * step;
    Lane* const own = &page.second[row * lanes() + node / lane_width];
    for (std::size_t at = (first_from(std::max(stretch.start, window.start)) - first) * step;
         at < end; at += step)
      own[at][node % lane_width] = room;
  };

  const SubtreeClass& subtree = tree.class_of(nodes_[node]);
  const Timeline& timeline = ledger.planners().timeline(tree.branch(nodes_[node]));
  for (Time time = time_of(first_from(window.start)), end; time < window.end;
       time = time_of(first_from(end))) {
    end = timeline.next_change(time).value_or(window.end);
    for (std::size_t row = 0; row < types_.size(); ++row)
      if (const auto total = subtree.total_index(types_[row].type)) {
        const Amount used = timeline.used_at(time, AggregatePlanners::column_of_total(*total));
        fill({time, end}, row, in_units(subtree.totals[*total].amount - used, types_[row].unit));
      }
  }

  // The totals of a node that is held whole show nothing of that.
  const BlockBit at = tree.block_bit(nodes_[node]);
  const auto slices = ledger.planners().occupancy(at.block).from(window.start);
  for (std::size_t i = 0; i < slices.size() && slices[i].start < window.end; ++i)
    for (std::size_t row = 0; (slices[i].held & at.mask()) != 0 && row < types_.size(); ++row)
      fill({slices[i].start, slices[i + 1].start}, row, 0);
}

RoomSieve::RoomSieve(const Ledger& ledger, RoomSamples& samples, std::span<const Total> needs,
                     Duration duration, Time from)
    : ledger_(ledger),
      samples_(samples),
      from_(from),
      covered_(std::min(duration / samples.spacing(), largest_byte)),
      next_(samples.first_from(from)),
      progress_(samples.lanes()),
      held_back_(samples.nodes().size()) {
  for (const Total need : needs)
    if (const auto level = samples.level_of(need)) levels_.push_back(*level);
  // Further ahead than this, the planners are quicker to tell.
  constexpr int most_instants = 512;
  last_ = next_ + (levels_.empty() ? 0 : most_instants);
  for (std::size_t lane = 0; lane < progress_.size(); ++lane)
    std::fill_n(progress_[lane].is_held_back.begin(),
                std::min(held_back_ - lane * RoomSamples::lane_width, RoomSamples::lane_width),
                yes);
}

// A start up to the instant before a run would have made the run end sooner.
Time RoomSieve::earliest() const {
  if (held_back_ == 0) return horizon;
  const RoomSamples::Instant before_the_run = next_ - covered_;
  return std::clamp(samples_.time_of(before_the_run) + Duration{1}, from_, horizon);
}

std::span<const TreePosition> RoomSieve::advance() {
  through_.clear();
  const bool gives_up = next_ == last_;
  if (gives_up) samples_.note_use_in_vain();
  const Lane* const rows = gives_up ? nullptr : samples_.rows_at(ledger_, next_++);
  for (std::size_t lane = 0; lane < progress_.size(); ++lane) {
    Progress& progress = progress_[lane];
    if (!gives_up && !count_instant(progress, rows + lane)) continue;
    for (std::size_t i = 0; i < RoomSamples::lane_width; ++i)
      if ((gives_up || progress.in_a_row[i] == covered_) &&
          std::exchange(progress.is_held_back[i], 0))
        through_.push_back(samples_.nodes()[lane * RoomSamples::lane_width + i]);
  }
  held_back_ -= through_.size();
  return through_;
}

// Returns whether any node of the lane now comes through.
bool RoomSieve::count_instant(Progress& progress, const Lane* rows) const {
  constexpr std::size_t width = RoomSamples::lane_width;
  Lane in_a_row;
#pragma GCC unroll 4
  for (std::size_t i = 0; i < width; ++i) in_a_row[i] = progress.in_a_row[i] + 1;
  for (const auto [row, least] : levels_) {
    const Lane& room = rows[row * progress_.size()];
#pragma GCC unroll 4
    for (std::size_t i = 0; i < width; ++i) in_a_row[i] &= room[i] >= least ? yes : 0;
  }
  std::uint8_t any = 0;
#pragma GCC unroll 4
  for (std::size_t i = 0; i < width; ++i)
    any |= progress.is_held_back[i] & (in_a_row[i] == covered_ ? yes : 0);
  progress.in_a_row = in_a_row;
  return any != 0;
}

}  // namespace canopy
