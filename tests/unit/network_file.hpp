// What the tests of network files share.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <credence/errors.hpp>

#include "network/file.hpp"
#include "network/writers.hpp"

namespace credence::file_tests {

using testing::HasSubstr;

inline NetworkFile read(const std::string& name, const std::string& text, FileOptions options = {},
                        const Ranks& ranks = {}, bool in_parts = false) {
  options.path = name;
  return read_network(InputFile(name, text), options, ranks, in_parts);
}

// "a>b:2 b>c:1 d" for weighted arrows and an agent without edges; "a-b" for a plain edge.
inline std::string show(const NetworkFile& file) {
  std::vector<std::string> parts;
  std::vector<bool> linked(file.network.agents());
  Export{file.network, file.names, file.attributes}.for_each_edge(
      [&](Agent a, Agent b, double weight) {
        linked[a] = linked[b] = true;
        parts.push_back(file.names.text(a) + (file.network.directed() ? ">" : "-") +
                        file.names.text(b) +
                        (file.network.weighted() ? fmt::format(":{}", weight) : ""));
      });
  for (Agent a = 0; a < linked.size(); ++a) {
    if (!linked[a]) parts.push_back(file.names.text(a));
  }
  for (const AgentColumn& column : file.attributes) {
    parts.push_back(fmt::format("{}={}", column.name, fmt::join(column.cells, "/")));
  }
  return fmt::to_string(fmt::join(parts, " "));
}

template <class Work>
std::string refusal(Work work) {
  try {
    work();
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

struct Case {
  std::string name;
  std::string text;
  std::string expected;
  FileOptions options;
};

inline void expect_read(const std::vector<Case>& cases) {
  for (const Case& c : cases) {
    std::string shown;
    const std::string error = refusal([&] { shown = show(read(c.name, c.text, c.options)); });
    EXPECT_EQ(shown, c.expected) << c.text << "\n" << error;
  }
}

inline void expect_refused(const std::vector<Case>& cases) {
  for (const Case& c : cases) {
    EXPECT_THAT(refusal([&] { read(c.name, c.text, c.options); }), HasSubstr(c.expected)) << c.text;
  }
}

}  // namespace credence::file_tests
