#include "core/input_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <iconv.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

#include <credence/errors.hpp>
#include <cstring>

#include "core/scan.hpp"
#include "core/text.hpp"

namespace credence {
namespace {

constexpr std::size_t most_unpacked = 8'000'000'000;
// Edge lists pack to a third, and XML to a thirtieth.
constexpr std::size_t freely_unpacked = 100'000'000, most_expansion = 100;

[[noreturn]] void cannot_read(const std::string& name) {
  throw InputError(fmt::format("cannot read {}: {}", name, std::strerror(errno)));
}

std::string unpack(gzFile file, const std::string& name) {
  constexpr unsigned piece = 1 << 18;
  std::string bytes;
  for (int got = piece; got == piece;) {
    if (bytes.size() > most_unpacked) {
      throw InputError(name + " unpacks to more than 8 GB: unpack it first with gunzip");
    }
    const z_off_t packed = gzoffset(file);  // negative for a pipe
    if (packed >= 0 && bytes.size() > freely_unpacked + most_expansion * packed) {
      throw InputError(name +
                       " unpacks to more than 100 MB plus 100 times its size, which is the limit: "
                       "if it is what you expect, unpack it first with gunzip");
    }
    bytes.resize(bytes.size() + piece);
    got = gzread(file, &bytes[bytes.size() - piece], piece);
    bytes.resize(bytes.size() - piece + std::max(got, 0));
  }
  return bytes;
}

}  // namespace

std::string inner_extension(const std::filesystem::path& path) {
  const std::filesystem::path name = lower(path.filename().string());
  return (name.extension() == ".gz" ? name.stem() : name).extension();
}

InputFile::InputFile(const std::filesystem::path& path) : name_(path.string()) {
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzopen(path.c_str(), "rb"), gzclose);
  if (!file) cannot_read(name_);
  if (gzdirect(file.get()) != 0 && is_regular_file(path) && file_size(path) > 0) {
    map(path, file_size(path));
  } else {
    adopt(unpack(file.get(), name_));
    int status = Z_OK;
    gzerror(file.get(), &status);
    if (status == Z_ERRNO) cannot_read(name_);
    if (status != Z_OK) fail(end(), "the gzip data is cut off or damaged here: get a new copy");
  }
  decode();
}

InputFile::InputFile(std::string name, std::string bytes) : name_(std::move(name)) {
  adopt(std::move(bytes));
  decode();
}

void InputFile::adopt(std::string bytes) {
  const auto owned = std::make_shared<const std::string>(std::move(bytes));
  text_ = *owned;
  mapped_ = false;
  storage_ = owned;
}

void InputFile::map(const std::filesystem::path& path, std::size_t size) {
  const int descriptor = open(path.c_str(), O_RDONLY);
  void* memory = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  close(descriptor);
  if (memory == MAP_FAILED) cannot_read(name_);
  storage_ = std::shared_ptr<void>(memory, [size](void* mapped) { munmap(mapped, size); });
  text_ = {static_cast<const char*>(memory), size};
  mapped_ = true;
}

void InputFile::release_before(const char* place) const {
  if (!mapped_) return;
  void* start = const_cast<void*>(storage_.get());
  const std::size_t pages = (place - static_cast<const char*>(start)) / getpagesize();
  madvise(start, pages * getpagesize(), MADV_DONTNEED);
}

void InputFile::decode() {
  if (text_.starts_with("\xFF\xFE") || text_.starts_with("\xFE\xFF")) {
    std::string utf8(text_.size() * 2, '\0');
    char* in = const_cast<char*>(text_.data());
    char* out = utf8.data();
    std::size_t unread = text_.size();
    std::size_t room = utf8.size();
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    iconv(converter, &in, &unread, &out, &room);
    iconv_close(converter);
    utf8.resize(utf8.size() - room);
    adopt(std::move(utf8));
    if (unread > 0) fail(end(), "this is not UTF-16 text: save the file as UTF-8");
  }
  if (text_.starts_with("\xEF\xBB\xBF")) text_.remove_prefix(3);
  if (const auto zero = text_.substr(0, 4096).find('\0'); zero != std::string_view::npos) {
    fail(&text_[zero], "this is not a text file: unpack it, or save it as UTF-8 text or CSV");
  }
}

std::string InputFile::extension() const { return inner_extension(name_); }

std::uint64_t InputFile::line_of(const char* place) const {
  const std::size_t offset = place - text_.data();
  const auto ends_line = [&](std::size_t i) {
    return text_[i] == '\n' || (text_[i] == '\r' && !text_.substr(i + 1).starts_with('\n'));
  };
  while (counted_ < offset) line_ += ends_line(counted_++) ? 1 : 0;
  while (counted_ > offset) line_ -= ends_line(--counted_) ? 1 : 0;
  return line_;
}

void InputFile::fail(const char* place, const std::string& problem) const {
  throw InputError(fmt::format("{}:{}: {}", name_, line_of(place), problem));
}

void InputFile::check_text(const char* place, std::string_view value) const {
  if (!is_utf8(value)) fail(place, "this is not UTF-8 text: save the file as UTF-8");
}

}  // namespace credence
