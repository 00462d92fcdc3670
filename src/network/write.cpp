#include "network/write.hpp"

#include <fmt/format.h>
#include <unistd.h>
#include <zlib.h>

#include <credence/errors.hpp>
#include <cstring>
#include <utility>

#include "core/output_path.hpp"
#include "core/scan.hpp"
#include "network/file.hpp"
#include "network/writers.hpp"

namespace credence {
namespace {

// Written under another name, which goes away again unless the file is completed.
class OutputFile {
 public:
  explicit OutputFile(const std::filesystem::path& path)
      : path_(follow_links(path)),
        partial_(fmt::format("{}.{}.partial", path_.string(), getpid())) {
    const bool packed = is_one_of(path.extension().string(), {".gz", ".graphmlz"});
    file_ = gzopen(partial_.c_str(), packed ? "wb" : "wbT");
    if (file_ == nullptr) throw InputError(failure());
  }
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile() {
    gzclose(file_);
    std::remove(partial_.c_str());
  }

  void write(std::string_view text) {
    if (gzfwrite(text.data(), 1, text.size(), file_) != text.size()) throw JobError(failure());
  }

  void complete() {
    if (gzclose(std::exchange(file_, nullptr)) != Z_OK) throw JobError(failure());
    if (std::rename(partial_.c_str(), path_.c_str()) != 0) throw InputError(failure());
  }

 private:
  std::string failure() const {
    return fmt::format("cannot write {}: {}", path_.string(), std::strerror(errno));
  }

  std::filesystem::path path_;
  std::string partial_;
  gzFile file_;
};

}  // namespace

std::string write_network(const std::filesystem::path& file, const Network& network,
                          const Names& names, const AgentTable& attributes) {
  const std::string_view format = format_of(file);
  const std::string extension = inner_extension(file);
  const auto write = format == "graphml"   ? write_graphml
                     : format == "gml"     ? write_gml
                     : extension == ".csv" ? write_csv
                     : extension == ".tsv" ? write_tsv
                                           : write_edge_list;
  if (write == write_edge_list &&
      (format != "edgelist" || is_one_of(extension, {".json", ".xml", ".xlsx", ".h5", ".toml"}))) {
    throw InputError(
        fmt::format("cannot write {}: the name must end in .txt, .csv, .tsv, .graphml "
                    "or .gml, with or without .gz",
                    file.string()));
  }
  OutputFile output(file);
  const std::string lost = write(
      {network.with_rows(), names, attributes, [&](std::string_view text) { output.write(text); }});
  output.complete();
  return lost.empty() ? lost : file.string() + ": " + lost;
}

}  // namespace credence
