#include "store/checkpoint.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <credence/errors.hpp>

#include "store/disk.hpp"

namespace credence {
namespace {

namespace fs = std::filesystem;
using Table = std::vector<std::uint64_t>;

[[noreturn]] void damaged(const fs::path& file, const std::string& how) {
  throw JobError(fmt::format(
      "{} is damaged ({}), so the run cannot be resumed; restore the file, or start afresh with "
      "--overwrite",
      file.string(), how));
}

template <class Work>
void reading(const fs::path& file, Work work) {
  if (!exists(file)) damaged(file, "it is missing");
  try {
    work(h5::File::read(file));
  } catch (const JobError& error) {
    damaged(file, error.what());
  }
}

Table unstarted_table(const Progress& progress) {
  Table table;
  for (const auto& [condition, replicates] : progress.unstarted) {
    table.insert(table.end(), {condition, replicates.first, replicates.last});
  }
  return table;
}

Table suspended_table(const Progress& progress) {
  Table table;
  for (const auto& [condition, replicate, step, offset, size] : progress.suspended) {
    table.insert(table.end(), {condition, replicate, step, offset});
  }
  return table;
}

Table layout_table(const Checkpoint& checkpoint) {
  Table table;
  for (const auto& [first, last] : checkpoint.layout) table.insert(table.end(), {first, last});
  return table;
}

// The checksums of the state, the result and its layout, and then a CRC of those and the tables.
Table checksums_of(const Checkpoint& checkpoint) {
  Table sums{checkpoint.state_checksum, checkpoint.result_checksum, checkpoint.layout_checksum};
  uLong crc = 0;
  for (const Table& table : {sums, unstarted_table(checkpoint.progress),
                             suspended_table(checkpoint.progress), layout_table(checkpoint)}) {
    if (table.empty()) continue;
    crc = crc32_z(crc, reinterpret_cast<const Bytef*>(table.data()), table.size() * 8);
  }
  sums.push_back(crc);
  return sums;
}

Table read_table(const h5::File& file, const std::string& name) {
  const h5::Dataset dataset = file.dataset(name);
  return dataset.read<std::uint64_t>(dataset.extent());
}

void lay_out(const h5::File& file, const Checkpoint& checkpoint) {
  const Progress& progress = checkpoint.progress;
  file.set("format", std::string("credence-checkpoint"));
  file.set("format_version", Checkpoint::latest_version);
  file.set("run", checkpoint.run);
  file.set("seconds", checkpoint.seconds);
  file.add_array("unstarted", h5::Type::uint64, {progress.unstarted.size(), 3})
      .write(unstarted_table(progress));
  file.add_array("suspended", h5::Type::uint64, {progress.suspended.size(), 4})
      .write(suspended_table(progress));
  file.add_array("layout", h5::Type::uint64, {checkpoint.layout.size(), 2})
      .write(layout_table(checkpoint));
  file.add_array("checksums", h5::Type::uint64, {4});
  file.add_array("state", h5::Type::float64, {checkpoint.state_values});
}

// An upper bound on the size of the file without its state.
double table_bytes(const Checkpoint& checkpoint) {
  const auto& [unstarted, suspended] = checkpoint.progress;
  return 16384 +
         8 * double(3 * unstarted.size() + 4 * suspended.size() + 2 * checkpoint.layout.size());
}

// The bytes of a result that lie outside the datasets which the ranks fill.
std::vector<Interval> layout_of(const fs::path& result, const ResultPlan& plan) {
  const h5::File file = h5::File::read(result);
  std::vector<Interval> values{{file_size(result), file_size(result)}}, gaps;
  for (const std::string& path : plan.filled_paths()) values.push_back(file.dataset(path).bytes());
  std::ranges::sort(values, {}, &Interval::first);
  std::uint64_t next = 48;  // HDF5 marks the file as open in its superblock, and checks that itself
  for (const auto& [first, last] : values) {
    if (next < first) gaps.push_back({next, first});
    next = std::max(next, last);
  }
  return gaps;
}

// Collective. Of all that `progress` says has been written.
std::uint64_t checksum_of_result(const fs::path& result, const ResultPlan& plan,
                                 const Checkpoint::Regions& regions, const Progress& progress,
                                 StoredChecksum::Function function, const Ranks& ranks) {
  StoredChecksum sum(function, ranks);
  const auto add_all = [&](const h5::File& in) {
    const auto add = [&](std::uint64_t condition, Interval replicates, std::uint64_t step) {
      for (const Region& region : regions(condition, replicates, step)) {
        sum.add(in, region.path, region.box);
      }
    };
    for (const ReplicateRange& done : progress.finished(plan.conditions.size(), plan.replicates)) {
      add(done.condition, done.replicates, plan.schedule.steps);
    }
    for (const Suspended& one : progress.suspended) {
      add(one.condition, {one.replicate, one.replicate + 1}, one.step);
    }
  };
  ranks.agree([&] { reading(result, add_all); });
  return sum.total();
}

}  // namespace

void append(std::vector<ReplicateRange>& ranges, const ReplicateRange& range) {
  ReplicateRange* last = ranges.empty() ? nullptr : &ranges.back();
  if (last && last->condition == range.condition &&
      last->replicates.last == range.replicates.first) {
    last->replicates.last = range.replicates.last;
  } else {
    ranges.push_back(range);
  }
}

std::vector<ReplicateRange> Progress::finished(std::uint64_t conditions,
                                               std::uint64_t replicates) const {
  std::vector<ReplicateRange> open = unstarted, done;
  for (const Suspended& one : suspended) {
    open.push_back({one.condition, {one.replicate, one.replicate + 1}});
  }
  std::ranges::sort(
      open, {}, [](const ReplicateRange& s) { return std::pair(s.condition, s.replicates.first); });
  auto gap = open.begin();
  for (std::uint64_t condition = 0; condition < conditions; ++condition) {
    std::uint64_t next = 0;
    for (; gap != open.end() && gap->condition == condition; next = gap++->replicates.last) {
      if (next < gap->replicates.first) done.push_back({condition, {next, gap->replicates.first}});
    }
    if (next < replicates) done.push_back({condition, {next, replicates}});
  }
  return done;
}

Checkpoint Checkpoint::first(const fs::path& result, const ResultPlan& plan) {
  Checkpoint checkpoint{.run = std::int64_t(h5::File::read(result).number("run")),
                        .layout = layout_of(result, plan)};
  checkpoint.layout_checksum = crc_of(result, checkpoint.layout);
  for (std::uint64_t c = 0; c < plan.conditions.size(); ++c) {
    checkpoint.progress.unstarted.push_back({c, {0, plan.replicates}});
  }
  return checkpoint;
}

Checkpoint Checkpoint::read(const fs::path& file) {
  Checkpoint checkpoint;
  reading(file, [&](const h5::File& in) {
    checkpoint.version = static_cast<std::int64_t>(in.number("format_version"));
    if (checkpoint.version > latest_version) {
      throw InputError(fmt::format("{} is from a later version of Credence", file.string()));
    }
    checkpoint.run = static_cast<std::int64_t>(in.number("run"));
    checkpoint.seconds = in.number("seconds");
    checkpoint.state_values = h5::volume(in.dataset("state").extent());
    const Table unstarted = read_table(in, "unstarted"), suspended = read_table(in, "suspended");
    for (auto row = unstarted.begin(); row != unstarted.end(); row += 3) {
      checkpoint.progress.unstarted.push_back({row[0], {row[1], row[2]}});
    }
    for (auto row = suspended.begin(); row != suspended.end(); row += 4) {
      const std::uint64_t end = row + 4 == suspended.end() ? checkpoint.state_values : row[7];
      checkpoint.progress.suspended.push_back({row[0], row[1], row[2], row[3], end - row[3]});
    }
    const Table layout = read_table(in, "layout");
    for (auto row = layout.begin(); row != layout.end(); row += 2) {
      checkpoint.layout.push_back({row[0], row[1]});
    }
    const Table sums = read_table(in, "checksums");
    checkpoint.state_checksum = sums.at(0);
    checkpoint.result_checksum = sums.at(1);
    checkpoint.layout_checksum = sums.at(2);
    if (sums != checksums_of(checkpoint)) throw JobError("its tables fail their checksum");
  });
  return checkpoint;
}

void Checkpoint::verify_layout(const fs::path& file, const fs::path& result) const {
  reading(result, [&](const h5::File& in) {
    if (in.number("run") != double(run)) {
      throw JobError(fmt::format("it is from another run than {}", file.string()));
    }
    // The time is filled in just before the last rename, and that changes the layout's bytes.
    if (in.number("seconds") == 0 && crc_of(result, layout) != layout_checksum) {
      throw JobError("its layout fails its checksum");
    }
  });
}

void Checkpoint::verify(const fs::path& file, const fs::path& result, const ResultPlan& plan,
                        const Regions& regions, const Ranks& ranks) const {
  const StoredChecksum::Function function = version == 1 ? checksum_of_version_1 : checksum<double>;
  StoredChecksum of_state(function, ranks);
  ranks.agree([&] {
    reading(file, [&](const h5::File& in) { of_state.add(in, "state", {{0, state_values}}); });
  });
  if (of_state.total() != state_checksum) damaged(file, "its state fails its checksum");
  if (checksum_of_result(result, plan, regions, progress, function, ranks) != result_checksum) {
    damaged(result, "its values fail their checksum");
  }
}

void Checkpoint::require_room(const fs::path& file, double state_bytes) const {
  try_room(new_draft_of(file), table_bytes(*this) + state_bytes);
}

void Checkpoint::write(const fs::path& file, const Ranks& ranks,
                       const std::function<void(Writer&)>& write_state) {
  std::string draft = new_draft_of(file);
  ranks.broadcast(draft);
  const double bytes = table_bytes(*this) + 8 * double(state_values);
  ranks.on_root([&] { create_reserved(draft, bytes, [&](auto& out) { lay_out(out, *this); }); });
  state_checksum = 0;
  if (state_values > 0) {
    Writer writer(draft, ranks);
    write_state(writer);
    writer.close();
    state_checksum = ranks.sum(writer.take_checksum());
  }
  ranks.on_root([&] {
    h5::File out = h5::File::update(draft);
    out.dataset("checksums").write(checksums_of(*this));
    out.close();
    publish(draft, file);
  });
}

std::uint64_t line_up(std::span<Suspended> suspended) {
  std::uint64_t values = 0;
  for (Suspended& one : suspended) one.offset = std::exchange(values, values + one.size);
  return values;
}

void copy_states(const h5::Dataset& source, std::span<const Suspended> from,
                 std::span<const Suspended> to, const Ranks& ranks, Writer& checkpoint) {
  for (std::size_t first = 0, next = 0; first < from.size(); first = next) {
    const std::uint64_t start = from[first].offset;
    std::uint64_t size = 0;  // of the states that follow each other in the source
    while (next < from.size() && from[next].offset == start + size) size += from[next++].size;
    for (const h5::Box& piece : h5::pieces_of({Interval::share(size, ranks)}, 1 << 20)) {
      const auto within = [&](std::uint64_t offset) {
        return h5::Box{{offset + piece[0].first, offset + piece[0].last}};
      };
      checkpoint.write<double>({"state", within(to[first].offset)},
                               source.read<double>(within(start)));
    }
  }
}

}  // namespace credence
