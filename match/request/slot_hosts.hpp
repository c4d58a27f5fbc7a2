// Which vertices host a slot: the parents of its contents if those could ever give enough slots,
// and otherwise vertices higher up, which makes the slot wide.
#pragma once

#include "match/request/compile.hpp"
#include "match/request/fit_analysis.hpp"

namespace canopy {

class SlotHosts {
 public:
  using Classes = std::vector<bool>;  // as the slot's fits

  // `parent` is the entry in whose list the slot stands, or null.
  SlotHosts(const CompileContext& context, const FitAnalysis& analysis, Entry& slot,
            const Entry* parent)
      : context_(context),
        analysis_(analysis),
        classes_(context.ledger.tree().classes()),
        slot_(slot),
        parent_(parent) {}

  void choose();
  // The hosts of the last resort, if they would find more than the chosen ones.
  std::optional<Classes> last_resort() const;
  void host_wide(const Classes& hosts);

 private:
  void host_at_parents();
  bool could_give(Amount slots) const;
  Classes able_to_host_wide();
  Classes without_those_above_others(const Classes& hosts) const;

  const CompileContext& context_;
  const FitAnalysis& analysis_;
  const std::span<const SubtreeClass> classes_;
  Entry& slot_;
  const Entry* const parent_;
};

}  // namespace canopy
