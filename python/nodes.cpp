// canopy._core: nodes as data, for those who look at a machine and for policies that are functions.
#include "graphs/picture/outline.hpp"
#include "python/binding.hpp"
#include "resource/free_amounts.hpp"
#include "utils/lookup.hpp"

namespace canopy::python {
namespace {

// Dicts of amounts that all have the same keys: the types that lie in any node.
class AmountDicts {
 public:
  explicit AmountDicts(const Ledger& ledger) : tree_(ledger.tree()) {
    for (const SubtreeClass& family : tree_.families())
      for (const Total total : family.totals)
        if (family.is_node && !names_.contains(total.type))
          names_.emplace(total.type, decoded(ledger.graph().type_name(total.type)));
  }

  py::dict of(std::span<const Total> totals, py::dict dict = {}) const {
    for (const auto& [type, name] : names_) {
      const auto total = std::ranges::find(totals, type, &Total::type);
      const Amount amount = total == totals.end() ? 0 : total->amount, scale = tree_.scale(type);
      dict[name] = amount % scale == 0 ? py::object(py::int_(amount / scale))
                                       : py::float_(double(amount) / double(scale));
    }
    return dict;
  }

 private:
  const Tree& tree_;
  std::map<TypeId, py::str> names_;
};

py::str name_at(const Ledger& ledger, TreePosition position) {
  return decoded(ledger.graph().name(ledger.tree().vertex(position)));
}

// The caller keeps the function and the class alive, where Python's collector can see them.
NodeRanking ranking_by(py::handle function, py::handle node_class, bool is_pure) {
  const auto key = [=](const Ledger& ledger, TreePosition node, Footprint footprint, Time start) {
    const py::gil_scoped_acquire gil;
    const AmountDicts amounts(ledger);
    const py::object facts =
        node_class(name_at(ledger, node), amounts.of(ledger.tree().class_of(node).totals),
                   amounts.of(free_beneath(ledger, node, start)),
                   as_dict(ledger.graph().properties(ledger.tree().vertex(node))));
    return number_from(function(facts, amounts.of(footprint)), "a match policy");
  };
  return {key, is_pure};
}

}  // namespace

py::dict as_dict(const Properties& properties) {
  py::dict dict;
  for (const auto& [key, value] : properties) dict[decoded(key)] = decoded(value);
  return dict;
}

py::tuple nodes_of_job(const Ledger& ledger, JobId job) {
  py::list names;
  for (const std::string& name : node_names_of(ledger, job)) names.append(decoded(name));
  return {std::move(names)};
}

py::list free_rows(const Ledger& ledger, Path path) {
  // Until a scheduler's next pass, a job that has outlasted its estimate is booked no further.
  const auto first_end = ledger.first_end();
  const Time time =
      first_end ? std::min(ledger.now(), first_end->first - Duration{1}) : ledger.now();
  const AmountDicts amounts(ledger);
  py::list rows;
  const auto add_row = [&](TreePosition node) {
    rows.append(amounts.of(free_beneath(ledger, node, time),
                           py::dict(py::arg("name") = name_at(ledger, node))));
  };
  for (const TreePosition top : positions_named(ledger, path))
    ledger.tree().node_above(top) == nowhere ? for_each_node(ledger, top, add_row) : add_row(top);
  return rows;
}

py::str outline_of(const Ledger& ledger, Path path) {
  return decoded(picture::outline(picture::fold(ledger, positions_named(ledger, path))));
}

void bind_ranking(py::module_& module) {
  py::class_<NodeRanking>(module, "Ranking").def(py::init(&ranking_by));
}

}  // namespace canopy::python
