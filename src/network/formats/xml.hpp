// An XML document whose elements know their place in the file, and go by their local names.
#pragma once

#include <pugixml.hpp>
#include <vector>

#include "core/input_file.hpp"
#include "core/scan.hpp"

namespace credence {

/// An element's name without its namespace prefix.
inline std::string_view local_name(pugi::xml_node element) {
  const std::string_view name = element.name();
  return name.substr(name.find(':') + 1);
}

inline std::vector<pugi::xml_node> children(pugi::xml_node parent, std::string_view name) {
  std::vector<pugi::xml_node> found;
  for (const pugi::xml_node child : parent) {
    if (local_name(child) == name) found.push_back(child);
  }
  return found;
}

/// Empty if the element has no such attribute.
inline std::string_view attribute(pugi::xml_node element, const char* name) {
  return element.attribute(name).value();
}

class XmlFile {
 public:
  XmlFile(const InputFile& file, const std::string& root_name) : file_(file) {
    const auto parsed = document_.load_buffer(file.text().data(), file.text().size());
    if (!parsed) {
      file.fail(at(parsed.offset),
                std::string("the XML is cut off or damaged: ") + parsed.description());
    }
    if (local_name(root()) != root_name) fail(root(), "the document must be a <" + root_name + ">");
    if (const auto next = root().next_sibling())
      fail(next, "a second document starts here: keep one");
  }

  pugi::xml_node root() const { return document_.document_element(); }
  const char* place(pugi::xml_node node) const { return at(node.offset_debug()); }
  [[noreturn]] void fail(pugi::xml_node node, const std::string& problem) const {
    file_.fail(place(node), problem);
  }

  /// Whether an attribute that tells a direction says directed; none if it is absent.
  std::optional<bool> directed(pugi::xml_node element, const char* name) const {
    const std::string_view word = trim(attribute(element, name));
    if (word.empty()) return std::nullopt;
    if (is_one_of(word, {"directed", "true", "1"})) return true;
    if (is_one_of(word, {"undirected", "mutual", "mixed", "false", "0"})) return false;
    fail(element, name + std::string(" must say directed or undirected, not ") + excerpt(word));
  }

 private:
  const char* at(std::size_t offset) const {
    return file_.text().data() + std::min(offset, file_.text().size());
  }

  const InputFile& file_;
  pugi::xml_document document_;
};

}  // namespace credence
