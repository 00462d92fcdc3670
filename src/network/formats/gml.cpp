// GML: nested lists of keys and values. Labels name the agents, as they do in NetworkX.
#include <algorithm>
#include <charconv>
#include <utility>

#include "core/scan.hpp"
#include "network/formats/draft.hpp"

namespace credence {
namespace {

// ISO 8859-1's names for its letters from 160 on.
constexpr std::string_view latin_entities =
    "nbsp iexcl cent pound curren yen brvbar sect uml copy ordf laquo not shy reg macr deg plusmn "
    "sup2 sup3 acute micro para middot cedil sup1 ordm raquo frac14 frac12 frac34 iquest Agrave "
    "Aacute Acirc Atilde Auml Aring AElig Ccedil Egrave Eacute Ecirc Euml Igrave Iacute Icirc Iuml "
    "ETH Ntilde Ograve Oacute Ocirc Otilde Ouml times Oslash Ugrave Uacute Ucirc Uuml Yacute THORN "
    "szlig agrave aacute acirc atilde auml aring aelig ccedil egrave eacute ecirc euml igrave "
    "iacute icirc iuml eth ntilde ograve oacute ocirc otilde ouml divide oslash ugrave uacute "
    "ucirc uuml yacute thorn yuml";

// The letter that &NAME; stands for, or 0.
char32_t entity(std::string_view name) {
  if (take(name, "#")) {
    const int base = take(name, "x") ? 16 : 10;
    std::uint32_t code = 0;
    const char* end = name.data() + name.size();
    return std::from_chars(name.data(), end, code, base).ptr == end && code < 0x110000 ? code : 0;
  }
  for (const auto& [known, letter] :
       {std::pair{"amp", '&'}, {"quot", '"'}, {"lt", '<'}, {"gt", '>'}, {"apos", '\''}}) {
    if (name == known) return letter;
  }
  std::string_view names = latin_entities;
  for (char32_t letter = 160; !names.empty(); ++letter) {
    if (take_word(names) == name) return letter;
  }
  return 0;
}

// The specification has strings in ISO 8859-1, but most programs now write UTF-8.
std::string decode(std::string_view text) {
  const bool latin = !is_utf8(text);
  std::string decoded;
  while (!text.empty()) {
    const std::size_t end = text[0] == '&' ? text.substr(0, 10).find(';') : std::string_view::npos;
    const char32_t letter = end == std::string_view::npos ? 0 : entity(text.substr(1, end - 1));
    if (letter != 0 || latin) {
      append_utf8(decoded, letter != 0 ? letter : std::uint8_t(text[0]));
    } else {
      decoded += text[0];
    }
    text.remove_prefix(letter != 0 ? end + 1 : 1);
  }
  return decoded;
}

class GmlReader {
 public:
  GmlReader(const InputFile& file, const FileOptions& options)
      : file_(file), rest_(file.text()), draft_(file, options) {}

  Listing read() && {
    bool found = false;
    for (Field field; next_field(field, true);) {
      if (!field.is_list) continue;
      if (!is_one_of(field.key, {"graph"})) {
        skip_list();
      } else if (std::exchange(found, true)) {
        file_.fail(field.key.data(), "a second graph starts here: keep one in each file");
      } else {
        read_graph();
      }
    }
    if (!found) file_.fail(file_.text().data(), "this is not GML, which has a list graph [ ... ]");
    return std::move(draft_).finish(directed_.value_or(false), {"label", "name"});
  }

 private:
  struct Field {
    std::string_view key;
    std::string value;
    bool is_list = false;
  };

  void skip_space() {
    while (take_while(rest_, is_space), rest_.starts_with('#')) take_line(rest_);
  }

  std::string_view take_token() {
    return take_while(rest_,
                      [](char c) { return !is_space(c) && c != '[' && c != ']' && c != '"'; });
  }

  // False at the end of the list, or of the file if `outermost`.
  bool next_field(Field& field, bool outermost = false) {
    skip_space();
    if (outermost ? rest_.empty() : take(rest_, "]")) return false;
    if (rest_.empty()) file_.fail(rest_.data(), "the file is cut off: a [ has no closing ]");
    field.key = take_token();
    if (field.key.empty() || parse_number(field.key)) {
      std::string_view line(field.key.data(), file_.end());
      file_.fail(field.key.data(),
                 "expected a GML key such as node or id, not " + excerpt(take_word(line)));
    }
    skip_space();
    field.is_list = take(rest_, "[");
    if (field.is_list) return true;
    if (take(rest_, "\"")) {
      field.value = decode(take_while(rest_, [](char letter) { return letter != '"'; }));
      if (!take(rest_, "\""))
        file_.fail(field.key.data(), "the file is cut off: a quote is not closed");
    } else {
      field.value = take_token();
      if (field.value.empty())
        file_.fail(field.key.data(), "the key " + excerpt(field.key) + " has no value");
    }
    return true;
  }

  void skip_list() {
    Field field;
    for (std::size_t depth = 1; depth > 0;) {
      depth = next_field(field) ? depth + (field.is_list ? 1 : 0) : depth - 1;
    }
  }

  void read_graph() {
    for (Field field; next_field(field);) {
      const char* place = field.key.data();
      if (!field.is_list) {
        if (is_one_of(field.key, {"directed"})) directed_ = read_flag(field.value, place);
      } else if (is_one_of(field.key, {"node"})) {
        read_fields();
        const Agent agent = draft_.declare(extract("id"), place);
        for (const Field& f : fields_) draft_.describe_agent(agent, f.key, f.value, f.key.data());
      } else if (is_one_of(field.key, {"edge"})) {
        read_fields();
        const Agent source = draft_.refer(extract("source"), place);
        const Agent target = draft_.refer(extract("target"), place);
        const auto edge = draft_.add_edge(source, target, read_flag(extract("directed"), place));
        for (const Field& f : fields_) draft_.describe_edge(edge, f.key, f.value, f.key.data());
      } else {
        skip_list();
      }
    }
  }

  std::optional<bool> read_flag(const std::string& value, const char* place) const {
    if (value.empty()) return std::nullopt;
    if (is_one_of(value, {"1", "true", "0", "false"})) return is_one_of(value, {"1", "true"});
    file_.fail(place, "directed must be 0 or 1, not " + excerpt(value));
  }

  // The plain values of a node or edge. Lists within it say how to draw it.
  void read_fields() {
    fields_.clear();
    for (Field field; next_field(field);) {
      if (!field.is_list) {
        fields_.push_back(field);
      } else if (is_one_of(field.key, {"node", "edge"})) {
        file_.fail(field.key.data(), "the node or edge before this one has no closing ]");
      } else {
        skip_list();
      }
    }
  }

  std::string extract(std::string_view key) {
    auto found = std::ranges::find(fields_, key, &Field::key);
    if (found == fields_.end()) {
      found =
          std::ranges::find_if(fields_, [&](const Field& f) { return is_one_of(f.key, {key}); });
    }
    if (found == fields_.end()) return "";
    std::string value = std::move(found->value);
    fields_.erase(found);
    return value;
  }

  const InputFile& file_;
  std::string_view rest_;
  Draft draft_;
  std::vector<Field> fields_;
  std::optional<bool> directed_;
};

}  // namespace

Listing read_gml(const InputFile& file, const FileOptions& options) {
  return GmlReader(file, options).read();
}

}  // namespace credence
