// GraphML. The nodes and edges of nested graphs count as the outer graph's.
#include <map>

#include "network/formats/draft.hpp"
#include "network/formats/xml.hpp"

namespace credence {
namespace {

class GraphmlReader {
 public:
  GraphmlReader(const InputFile& file, const FileOptions& options)
      : options_(options), xml_(file, "graphml"), draft_(file, options) {}

  Listing read() && {
    for (const auto key : children(xml_.root(), "key")) read_key(key);
    const auto graphs = children(xml_.root(), "graph");
    if (graphs.empty()) xml_.fail(xml_.root(), "the document has no <graph>");
    const auto graph = graphs[choose_graph(graphs.size(), options_, draft_.remarks())];
    const bool directed = xml_.directed(graph, "edgedefault").value_or(false);
    read_graphs(graph, directed);
    return std::move(draft_).finish(directed, {draft_.are_ids_positions("n") ? "name" : ""});
  }

 private:
  struct Default {
    std::string_view name;
    std::string_view value;
  };

  void read_key(pugi::xml_node key) {
    std::string_view name = attribute(key, "attr.name");
    if (name.empty() && !key.attribute("yfiles.type")) name = attribute(key, "id");
    const std::string_view domain = attribute(key, "for");
    for (const bool of_nodes : {true, false}) {
      if (!is_one_of(domain, {of_nodes ? "node" : "edge", "all", ""})) continue;
      names_[{of_nodes, attribute(key, "id")}] = name;
      for (const auto fallback : children(key, "default")) {
        const std::string_view value = trim(fallback.text().get());
        if (!value.empty()) (of_nodes ? node_defaults_ : edge_defaults_).push_back({name, value});
      }
    }
  }

  // In document order, and without recursion, which deep nesting would overflow.
  void read_graphs(pugi::xml_node graph, bool directed) {
    std::vector<std::pair<pugi::xml_node, bool>> open{{graph.first_child(), directed}};
    while (!open.empty()) {
      const auto [element, by_default] = open.back();
      open.pop_back();
      if (!element) continue;
      open.emplace_back(element.next_sibling(), by_default);
      const std::string_view kind = local_name(element);
      if (kind == "node") read_node(element);
      if (kind == "edge") read_edge(element, by_default);
      if (kind == "hyperedge") xml_.fail(element, "hyperedges cannot be read: write each as edges");
      if (kind != "node" && kind != "edge") continue;
      for (const auto inner : children(element, "graph")) {
        open.emplace_back(inner.first_child(),
                          xml_.directed(inner, "edgedefault").value_or(by_default));
      }
    }
  }

  std::string_view name_of(pugi::xml_node data, bool of_nodes) const {
    const std::string_view key = attribute(data, "key");
    const auto found = names_.find({of_nodes, key});
    return found == names_.end() ? key : found->second;
  }

  void read_node(pugi::xml_node node) {
    const char* place = xml_.place(node);
    const Agent agent = draft_.declare(attribute(node, "id"), place);
    for (const auto& [name, value] : node_defaults_)
      draft_.describe_agent(agent, name, value, place);
    for (const auto data : children(node, "data")) {
      std::string_view name = name_of(data, true);
      auto holder = data;
      if (name.empty()) {  // yEd keeps the label within its drawing of the node
        holder =
            data.find_node([](pugi::xml_node inner) { return local_name(inner) == "NodeLabel"; });
        name = "label";
      }
      if (holder) draft_.describe_agent(agent, name, trim(holder.text().get()), xml_.place(data));
    }
  }

  void read_edge(pugi::xml_node element, bool by_default) {
    const char* place = xml_.place(element);
    const Agent source = draft_.refer(attribute(element, "source"), place);
    const Agent target = draft_.refer(attribute(element, "target"), place);
    const auto edge =
        draft_.add_edge(source, target, xml_.directed(element, "directed").value_or(by_default));
    for (const auto& [name, value] : edge_defaults_) draft_.describe_edge(edge, name, value, place);
    for (const auto data : children(element, "data")) {
      draft_.describe_edge(edge, name_of(data, false), data.text().get(), xml_.place(data));
    }
  }

  const FileOptions& options_;
  XmlFile xml_;
  Draft draft_;
  std::map<std::pair<bool, std::string_view>, std::string_view> names_;  // by domain and key
  std::vector<Default> node_defaults_;
  std::vector<Default> edge_defaults_;
};

}  // namespace

Listing read_graphml(const InputFile& file, const FileOptions& options) {
  return GraphmlReader(file, options).read();
}

}  // namespace credence
