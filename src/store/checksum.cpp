#include "store/checksum.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <credence/errors.hpp>
#include <fstream>

namespace credence {

std::uint64_t checksum_share(const h5::Group& file, const std::string& path, const h5::Box& box,
                             const Ranks& ranks, std::uint64_t& turn) {
  constexpr std::uint64_t piece = 1 << 20;
  if (h5::volume(box) <= piece) {
    if (turn++ % ranks.size() != std::uint64_t(ranks.rank())) return 0;
    return checksum<double>(file.dataset(path).read<double>(box));
  }
  const auto d = std::ranges::find_if(box, [](Block b) { return b.size() > 1; }) - box.begin();
  h5::Box lower = box, upper = box;
  lower[d].last = upper[d].first = box[d].first + box[d].size() / 2;
  const std::uint64_t first_half = checksum_share(file, path, lower, ranks, turn);
  return first_half + checksum_share(file, path, upper, ranks, turn);
}

std::uint64_t crc_of(const std::filesystem::path& file, std::span<const Block> stretches) {
  std::ifstream in(file, std::ios::binary);
  std::vector<char> buffer(1 << 16);
  uLong crc = 0;
  for (const auto& [first, last] : stretches) {
    in.seekg(std::streamoff(first));
    for (std::uint64_t at = first; at < last; at += buffer.size()) {
      const std::size_t size = std::min(buffer.size(), last - at);
      if (!in.read(buffer.data(), std::streamsize(size))) {
        throw JobError(fmt::format("cannot read {}", file.string()));
      }
      crc = crc32_z(crc, reinterpret_cast<const Bytef*>(buffer.data()), size);
    }
  }
  return crc;
}

std::string describe_contents(const std::filesystem::path& file, const Ranks& ranks) {
  struct Part {
    uLong crc = 0;
    std::uint64_t bytes = 0;
  } mine, whole;
  ranks.agree([&] {
    const Block share = Block::share(file_size(file), ranks);
    mine = {crc_of(file, {&share, 1}), share.size()};
  });
  for (const Part& part : ranks.gather(mine)) {
    whole = {crc32_combine(whole.crc, part.crc, z_off_t(part.bytes)), whole.bytes + part.bytes};
  }
  return fmt::format("crc32:{:08x} bytes:{}", whole.crc, whole.bytes);
}

}  // namespace credence
