// Works out formulas on a small complete network, both by a plan and in the plainest way.
#pragma once

#include <algorithm>
#include <cmath>
#include <credence/math.hpp>
#include <numeric>

#include "formula/parse.hpp"
#include "formula/plan.hpp"

namespace credence::formula {

/// Everyone hears everyone, in eight replicates side by side.
class Sandbox {
 public:
  static constexpr std::size_t agents = 3, cells = agents * pack_size, links = cells * agents;
  using Column = std::vector<double>;

  explicit Sandbox(Level level = Level::agent) {
    scope.level = level;
    scope.groups = {"rest", "zealots"};
    scope.barred = {{"choice", "is known only in a bandit"}};
    scope.names["step"] = graph.input("step", Level::replicate);
    scope.names["weight"] = graph.input("weight", Level::link);
    for (const char* name : {"mean", "sd", "group"}) {
      scope.names[name] = graph.input(name, Level::agent);
    }
  }

  Value read(std::string_view text) { return parse(text, scope, graph); }
  Plan plan(Value result) const {
    return scope.level == Level::link ? Plan(graph, {}, {result}) : Plan(graph, {result}, {});
  }

  /// Node by node, with a number for each link. Link l has listener l / 8 / 3, and source l / 8
  /// % 3.
  Column plainly(Value result) const {
    std::map<Value, Column> found;
    for (const Value value : graph.needed_for({&result, 1})) {
      const Node& node = graph[value];
      const auto argument = [&](std::size_t k, std::size_t link) {
        return k < node.arguments.size() ? found[node.arguments[k]][link] : 0;
      };
      for (std::size_t link = 0; link < links; ++link) {
        found[value].push_back(
            node.kind == Kind::constant    ? node.number()
            : node.kind == Kind::source    ? argument(0, first_link(source(link)))
            : node.kind == Kind::aggregate ? total(found[node.arguments[0]], listener(link))
            : node.kind == Kind::operation
                ? calculate(node.op, argument(0, link), argument(1, link), argument(2, link))
                : given(value, node.level == Level::link ? link : listener(link)));
      }
    }
    return found[result];
  }

  /// The same numbers, from the machine.
  Column by_plan(Value result) {
    const Plan steps = plan(result);
    columns_.clear();
    const std::vector<Column> sent = run(steps.sending, false);
    for (std::size_t k = 0; k < sent.size(); ++k) columns_[steps.channels[k]] = sent[k];
    std::vector<Column> of_links;
    for (const Plan::Round& round : steps.rounds) {
      const std::vector<Column> own = run(round.of_agents, false);
      for (std::size_t k = 0; k < own.size(); ++k) columns_[round.of_agents.writes[k]] = own[k];
      of_links = run(round.of_links, true);
      for (std::size_t k = 0; k < round.aggregates.size(); ++k) {
        add_up(round.aggregates[k], of_links[k]);
      }
      for (const Value value : round.of_channels) {
        add_up(value, by_link(columns_.at(graph[value].arguments[0]), source));
      }
    }
    return scope.level == Level::link ? of_links[0] : by_link(columns_.at(result), listener);
  }

  Graph graph;
  Scope scope;

 private:
  using Kind = Node::Kind;

  static std::size_t listener(std::size_t link) { return link / 8 / agents * 8 + link % 8; }
  static std::size_t source(std::size_t link) { return link / 8 % agents * 8 + link % 8; }
  static std::size_t first_link(std::size_t cell) { return cell / 8 * agents * 8 + cell % 8; }

  static Column by_link(const Column& by_cell, std::size_t (*end)(std::size_t)) {
    Column column(links);
    for (std::size_t link = 0; link < links; ++link) column[link] = by_cell[end(link)];
    return column;
  }

  // Stands for every aggregate, since the engine takes those.
  static double total(const Column& by_link, std::size_t cell) {
    double sum = 0;
    for (std::size_t k = 0; k < agents; ++k) sum += by_link[first_link(cell) + k * 8];
    return sum;
  }

  void add_up(Value aggregate, const Column& by_link) {
    for (std::size_t i = 0; i < cells; ++i) columns_[aggregate].push_back(total(by_link, i));
  }

  // Small halves, so that ties and zeros are common.
  double given(Value value, std::size_t item) const {
    if (graph[value].level == Level::replicate) item %= 8;
    return double((item + 3) * (item + 2 * value + 7) % 11) / 2 - 1;
  }

  const Column& column(Value value) {
    const Node& node = graph[value];
    const bool is_given =
        node.kind == Kind::input || node.kind == Kind::uniform || node.kind == Kind::normal;
    if (is_given && !columns_.contains(value)) {
      const std::size_t items = node.level == Level::link ? links : cells;
      for (std::size_t i = 0; i < items; ++i) columns_[value].push_back(given(value, i));
    }
    return columns_.at(value);
  }

  std::vector<Column> run(const Program& program, bool on_links) {
    Packs packs;
    const Packs::Places places = packs.rearrange(on_links ? links : cells);
    for (std::size_t pack = 0; pack < packs.size(); ++pack) {
      const std::size_t item = (packs.size() - 1 - pack) * 8;
      places.items[pack] = item;
      places.listeners[pack] = listener(item);
      places.sources[pack] = source(item);
    }
    packs.finish();
    Machine machine(program);
    for (std::size_t k = 0; k < program.reads.size(); ++k) {
      const Node& node = graph[program.reads[k]];
      machine.read(k, column(program.reads[k]).data(),
                   node.kind == Kind::source               ? Space::source
                   : on_links && node.level != Level::link ? Space::listener
                                                           : Space::item);
    }
    std::vector<Column> written(program.writes.size(), Column(packs.size() * pack_size));
    for (std::size_t k = 0; k < written.size(); ++k) machine.write(k, written[k].data());
    machine.run(packs);
    return written;
  }

  std::map<Value, Column> columns_;
};

inline bool same_numbers(const Sandbox::Column& a, const Sandbox::Column& b) {
  return std::ranges::equal(a, b, [](double x, double y) {
    return std::isnan(x) ? std::isnan(y) : x == y && std::signbit(x) == std::signbit(y);
  });
}

}  // namespace credence::formula
