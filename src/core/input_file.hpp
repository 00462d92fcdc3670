// The text of a user's data file, and errors that point into it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace credence {

/// Parsers remember places as pointers into the text, and lines are counted only when asked for.
class InputFile {
 public:
  /// Maps the file, or unpacks it if it is gzipped.
  explicit InputFile(const std::filesystem::path& path);
  InputFile(std::string name, std::string bytes);

  const std::string& name() const { return name_; }
  /// The name's last extension before any ".gz", in lower case: ".csv".
  std::string extension() const;
  /// Without a byte-order mark.
  std::string_view text() const { return text_; }
  const char* end() const { return text_.data() + text_.size(); }

  /// Frees the memory of the text that has been read. It comes back from the file if it is needed.
  void release_before(const char* place) const;

  /// From 1. Quick if places are asked for in ascending order.
  std::uint64_t line_of(const char* place) const;
  /// Throws the InputError "NAME:LINE: PROBLEM".
  [[noreturn]] void fail(const char* place, const std::string& problem) const;
  /// Refuses `value`, which stands at `place`, unless it is UTF-8 text.
  void check_text(const char* place, std::string_view value) const;

 private:
  void adopt(std::string bytes);
  void map(const std::filesystem::path& path, std::size_t size);
  void decode();

  std::string name_;
  std::shared_ptr<const void> storage_;
  std::string_view text_;
  bool mapped_ = false;
  mutable std::size_t counted_ = 0;
  mutable std::uint64_t line_ = 1;
};

/// The last extension before any ".gz", in lower case.
std::string inner_extension(const std::filesystem::path& path);

}  // namespace credence
