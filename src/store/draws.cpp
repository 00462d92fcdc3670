#include "store/draws.hpp"

namespace credence {
namespace {

// An upper bound.
double bytes_of(const InferenceData& data) {
  std::size_t bytes = 1 << 20;
  for (const auto& [name, text] : data.attributes) bytes += 2 * text.size();
  for (const InferenceData::Group& group : data.groups) {
    for (const std::string& name : data.data_sets) bytes += 2 * name.size() + 64;
    for (const auto& [name, size] : group.dimensions) bytes += 8 * size;
    for (const auto& variable : group.variables) bytes += 8 * variable.values.size();
  }
  return static_cast<double>(bytes);
}

void write_group(const h5::Group& out, const InferenceData::Group& group,
                 const std::vector<std::string>& data_sets) {
  std::map<std::string, h5::Dataset> scales;
  scales
      .emplace("data_set",
               out.add_coordinate("data_set", h5::Type::text, data_sets.size(), "data set"))
      .first->second.write(data_sets);
  for (const auto& [name, size] : group.dimensions) {
    scales.emplace(name, out.add_index(name, size, name));
  }
  for (const InferenceData::Variable& variable : group.variables) {
    h5::Dimensions dimensions;
    for (const std::string& name : variable.dimensions) dimensions.push_back(&scales.at(name));
    const h5::Type type = variable.whole ? h5::Type::int64 : h5::Type::float64;
    out.add_variable(variable.name, type, dimensions, variable.long_name).write(variable.values);
  }
}

}  // namespace

DrawsFile::DrawsFile(const std::filesystem::path& path) : path_(follow_links(path)), lock_(path_) {
  remove_drafts_of(path_);
}

void DrawsFile::write(const InferenceData& data) const {
  const std::filesystem::path unfinished = new_draft_of(path_);
  create_reserved(unfinished, bytes_of(data), [&](const h5::File& file) {
    file.set("format", "credence-inference");
    file.set("format_version", std::int64_t{1});
    file.set("inference_library", "credence");
    file.set("inference_library_version", CREDENCE_VERSION);
    for (const auto& [name, text] : data.attributes) file.set(name, text);
    for (const auto& group : data.groups) {
      write_group(file.add_group(group.name), group, data.data_sets);
    }
  });
  publish(unfinished, path_);
}

}  // namespace credence
