// GEXF, Gephi's format. Without network.time, a dynamic network is all that ever exists in it.
#include <map>

#include "network/formats/draft.hpp"
#include "network/formats/xml.hpp"

namespace credence {
namespace {

// The attributes that the file declares for nodes, or those for edges.
class Attributes {
 public:
  Attributes(pugi::xml_node graph, std::string_view owner) {
    for (const auto group : children(graph, "attributes")) {
      if (!is_one_of(attribute(group, "class"), {owner})) continue;
      for (const auto declared : children(group, "attribute")) {
        const std::string_view id = attribute(declared, "id");
        const std::string_view title = attribute(declared, "title");
        titles_[id] = title.empty() ? id : title;
        for (const auto fallback : children(declared, "default")) {
          defaults_.emplace_back(titles_[id], trim(fallback.text().get()));
        }
      }
    }
  }

  /// Calls visit(name, value, element) for the values of a node or edge. Later ones override.
  template <class Visit>
  void for_each(pugi::xml_node owner, Visit visit) const {
    for (const auto& [name, value] : defaults_) visit(name, value, owner);
    for (const char* name : {"label", "weight", "start", "timestamp"}) {
      if (!attribute(owner, name).empty()) visit(name, attribute(owner, name), owner);
    }
    for (const auto values : children(owner, "attvalues")) {
      for (const auto value : children(values, "attvalue")) {
        const std::string_view id = attribute(value, value.attribute("for") ? "for" : "id");
        const auto title = titles_.find(id);
        visit(title == titles_.end() ? id : title->second, attribute(value, "value"), value);
      }
    }
  }

 private:
  std::map<std::string_view, std::string_view> titles_;
  std::vector<std::pair<std::string_view, std::string_view>> defaults_;
};

}  // namespace

Listing read_gexf(const InputFile& file, const FileOptions& options) {
  const XmlFile xml(file, "gexf");
  const auto graphs = children(xml.root(), "graph");
  if (graphs.size() != 1) xml.fail(xml.root(), "the document must have one <graph>");
  const Attributes of_nodes(graphs[0], "node");
  const Attributes of_edges(graphs[0], "edge");
  const bool directed = xml.directed(graphs[0], "defaultedgetype").value_or(false);
  Draft draft(file, options);
  if (attribute(graphs[0], "mode") == "dynamic" && options.time_column.empty())
    draft.remarks().emplace_back("times ignored");

  const auto read_node = [&](pugi::xml_node node) {
    const Agent agent = draft.declare(attribute(node, "id"), xml.place(node));
    of_nodes.for_each(node, [&](auto name, auto value, pugi::xml_node element) {
      draft.describe_agent(agent, name, value, xml.place(element));
    });
  };
  const auto read_edge = [&](pugi::xml_node element) {
    const Agent source = draft.refer(attribute(element, "source"), xml.place(element));
    const Agent target = draft.refer(attribute(element, "target"), xml.place(element));
    const auto edge = draft.add_edge(source, target, xml.directed(element, "type"));
    of_edges.for_each(element, [&](auto name, auto value, pugi::xml_node holder) {
      draft.describe_edge(edge, name, value, xml.place(holder));
    });
  };
  // Nodes may hold further nodes and edges, so this visits every element.
  graphs[0].find_node([&](pugi::xml_node element) {
    if (local_name(element) == "node") read_node(element);
    if (local_name(element) == "edge") read_edge(element);
    return false;
  });
  return std::move(draft).finish(directed);
}

}  // namespace credence
