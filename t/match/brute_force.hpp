// A search that tries every assignment on a model of its own. It shares nothing with the matcher,
// neither the tree nor the compiled request, and knows no hosts, tries or policies.
#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

namespace canopy::brute {

// The cores, GPUs or memory directly in a vertex. Amounts count halves, for the sake of GPUs.
struct Pool {
  std::string type;
  int size, free;
};

struct Vertex {
  std::string type;
  std::vector<Vertex> children;
  std::vector<Pool> pools;
  bool is_closed = false;  // down, forbidden, or held by any job
  int users = 0;           // bookings at or beneath it, of any job
  bool is_chosen = false;  // by an entry of the request
};

struct Ask {
  std::string type;
  int count;
  std::vector<Ask> with;
  enum Sharing { unsaid, exclusive, shared } sharing = unsaid;
  bool is_half = false;  // half of one GPU
};

class Search {
 public:
  static bool fits(Vertex machine, const std::vector<Ask>& request) {
    return Search().all(request, 0, {&machine}, false, [] { return true; });
  }

 private:
  using Route = std::vector<Vertex*>;  // from the root down
  using Rest = std::function<bool()>;  // all that the request still needs

  bool all(const std::vector<Ask>& list, std::size_t next, const Route& scope, bool is_held,
           const Rest& rest) {
    if (next == list.size()) return rest();
    const Ask& ask = list[next];
    const Rest others = [&] { return all(list, next + 1, scope, is_held, rest); };
    if (ask.type == "slot") return slots(ask, ask.count, hosts_of(ask, scope), 0, others);
    if (ask.type == "rack" || ask.type == "node" || ask.type == "socket")
      return vertices(ask, ask.count, routes_to(ask.type, scope), 0, is_held, others);
    return amount(ask, ask.is_half ? 1 : 2 * ask.count, routes_to("", scope), 0, 0, others);
  }

  // A slot lies within one node, unless it asks for nodes.
  static std::vector<Route> hosts_of(const Ask& slot, const Route& scope) {
    const bool is_above_nodes = scope.back()->type == "cluster" || scope.back()->type == "rack";
    return is_above_nodes && slot.with.front().type != "node" ? routes_to("node", scope)
                                                              : std::vector<Route>{scope};
  }

  bool slots(const Ask& slot, int left, const std::vector<Route>& hosts, std::size_t first,
             const Rest& rest) {
    if (left == 0) return rest();
    for (std::size_t i = first; i < hosts.size(); ++i)
      if (all(slot.with, 0, hosts[i], true, [&] { return slots(slot, left - 1, hosts, i, rest); }))
        return true;
    return false;
  }

  bool vertices(const Ask& ask, int left, const std::vector<Route>& routes, std::size_t first,
                bool is_held, const Rest& rest) {
    if (left == 0) return rest();
    is_held |= ask.sharing == Ask::exclusive;
    const bool closes = is_held && ask.sharing != Ask::shared;
    for (std::size_t i = first; i < routes.size(); ++i) {
      Vertex& vertex = *routes[i].back();
      if (vertex.is_chosen || (closes && vertex.users > 0)) continue;
      vertex.is_chosen = true;
      add_users(routes[i], 1);
      const bool found = all(ask.with, 0, routes[i], is_held, [&] {
        vertex.is_closed = closes;
        const bool goes_on = vertices(ask, left - 1, routes, i + 1, is_held, rest);
        vertex.is_closed = false;
        return goes_on;
      });
      add_users(routes[i], -1);
      vertex.is_chosen = false;
      if (found) return true;
    }
    return false;
  }

  // Takes every possible part from each pool in turn.
  bool amount(const Ask& ask, int left, const std::vector<Route>& routes, std::size_t route,
              std::size_t index, const Rest& rest) {
    if (left == 0) return rest();
    if (route == routes.size()) return false;
    std::vector<Pool>& pools = routes[route].back()->pools;
    if (index == pools.size()) return amount(ask, left, routes, route + 1, 0, rest);
    Pool& pool = pools[index];
    const int most = pool.type == ask.type ? std::min(left, pool.free) : 0;
    const int step = ask.is_half ? 1 : 2;
    for (int part = most / step * step; part >= 0; part -= step) {
      pool.free -= part;
      add_users(routes[route], part);
      const bool found = amount(ask, left - part, routes, route, index + 1, rest);
      add_users(routes[route], -part);
      pool.free += part;
      if (found) return true;
    }
    return false;
  }

  // To the open vertices of the type beneath the scope or, with no type, to the scope and all of
  // them.
  static std::vector<Route> routes_to(const std::string& type, const Route& scope) {
    std::vector<Route> routes;
    if (type.empty()) routes.push_back(scope);
    for (Vertex& child : scope.back()->children) {
      if (child.is_closed) continue;
      Route route = scope;
      route.push_back(&child);
      if (child.type == type)
        routes.push_back(route);
      else
        std::ranges::copy(routes_to(type, route), std::back_inserter(routes));
    }
    return routes;
  }

  static void add_users(const Route& route, int step) {
    for (Vertex* vertex : route) vertex->users += step;
  }
};

}  // namespace canopy::brute
