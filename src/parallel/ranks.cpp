#include "parallel/ranks.hpp"

#include <mpi.h>

#include <algorithm>
#include <array>
#include <credence/errors.hpp>
#include <cstring>
#include <string>

namespace credence {
namespace {

MPI_Comm comm(const Ranks& ranks) { return MPI_Comm_f2c(ranks.handle()); }

MPI_Datatype type_of(const double* /*values*/) { return MPI_DOUBLE; }
MPI_Datatype type_of(const std::int64_t* /*values*/) { return MPI_INT64_T; }
MPI_Datatype type_of(const std::uint64_t* /*values*/) { return MPI_UINT64_T; }

// MPI counts in ints, so anything long travels in pieces.
template <class Send>
void in_pieces(std::size_t bytes, Send send) {
  constexpr std::size_t piece = std::size_t{1} << 30;
  for (std::size_t at = 0; at < bytes; at += piece) send(at, int(std::min(piece, bytes - at)));
}

}  // namespace

Ranks::Ranks(int handle) : handle_(handle) {
  MPI_Comm_rank(comm(*this), &rank_);
  MPI_Comm_size(comm(*this), &size_);
}

Ranks Ranks::world() { return Ranks(MPI_Comm_c2f(MPI_COMM_WORLD)); }

int Ranks::on_this_host() const {
  if (size_ == 1) return 1;
  MPI_Comm host = MPI_COMM_NULL;
  MPI_Comm_split_type(comm(*this), MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
  int count = 0;
  MPI_Comm_size(host, &count);
  MPI_Comm_free(&host);
  return count;
}

void Ranks::agree(const std::function<void()>& work) const {
  if (size_ == 1) return work();
  std::string failure;  // a letter for the kind of error, then its message
  try {
    work();
  } catch (const InputError& error) {
    failure = std::string("I") + error.what();
  } catch (const std::bad_alloc&) {
    failure = "M";
  } catch (const std::exception& error) {
    failure = std::string("J") + error.what();
  }
  const auto first = reduce<std::int64_t>(Op::min, failure.empty() ? size_ : rank_);
  if (first == size_) return;
  broadcast(failure, static_cast<int>(first));
  if (failure[0] == 'M') throw std::bad_alloc();
  if (failure[0] == 'I') throw InputError(failure.substr(1));
  throw JobError(failure.substr(1));
}

void Ranks::on_root(const std::function<void()>& work) const {
  agree([&] {
    if (is_root()) work();
  });
}

template <class T>
void Ranks::reduce(Op op, std::span<T> values) const {
  if (size_ == 1) return;
  MPI_Op how = std::array{MPI_SUM, MPI_MIN, MPI_MAX, MPI_BOR}[static_cast<int>(op)];
  MPI_Allreduce(MPI_IN_PLACE, values.data(), int(values.size()), type_of(values.data()), how,
                comm(*this));
}
template void Ranks::reduce(Op, std::span<double>) const;
template void Ranks::reduce(Op, std::span<std::int64_t>) const;
template void Ranks::reduce(Op, std::span<std::uint64_t>) const;

std::uint64_t Ranks::sum_below(std::uint64_t value) const {
  if (size_ == 1) return 0;
  std::uint64_t through = 0;
  MPI_Scan(&value, &through, 1, MPI_UINT64_T, MPI_SUM, comm(*this));
  return through - value;
}

void Ranks::broadcast_bytes(std::span<std::byte> bytes, int root) const {
  if (size_ == 1) return;
  in_pieces(bytes.size(), [&](std::size_t at, int length) {
    MPI_Bcast(&bytes[at], length, MPI_BYTE, root, comm(*this));
  });
}

void Ranks::all_gather_bytes(const void* mine, void* all, std::size_t item) const {
  if (size_ == 1) {
    std::memcpy(all, mine, item);
    return;
  }
  MPI_Allgather(mine, int(item), MPI_BYTE, all, int(item), MPI_BYTE, comm(*this));
}

void Ranks::concatenate_bytes(const void* mine, void* all, std::span<const std::uint64_t> counts,
                              std::size_t item) const {
  auto* next = static_cast<std::byte*>(all);
  for (int from = 0; from < size_; ++from) {
    const std::size_t bytes = counts[from] * item;
    if (from == rank_) std::copy_n(static_cast<const std::byte*>(mine), bytes, next);
    broadcast_bytes({next, bytes}, from);
    next += bytes;
  }
}

std::vector<std::uint64_t> Ranks::exchange_counts(const std::vector<std::uint64_t>& counts) const {
  if (size_ == 1) return counts;
  std::vector<std::uint64_t> incoming(size_);
  MPI_Alltoall(counts.data(), 1, MPI_UINT64_T, incoming.data(), 1, MPI_UINT64_T, comm(*this));
  return incoming;
}

void Ranks::exchange_bytes(const void* outgoing, std::span<const std::uint64_t> to_each,
                           void* incoming, std::span<const std::uint64_t> from_each,
                           std::size_t item) const {
  const auto* out = static_cast<const std::byte*>(outgoing);
  auto* in = static_cast<std::byte*>(incoming);
  std::vector<MPI_Request> requests;
  for (int peer = 0; peer < size_; ++peer) {
    if (peer == rank_) {
      std::copy_n(out, to_each[peer] * item, in);
    } else {
      in_pieces(from_each[peer] * item, [&](std::size_t at, int length) {
        MPI_Irecv(in + at, length, MPI_BYTE, peer, 0, comm(*this), &requests.emplace_back());
      });
      in_pieces(to_each[peer] * item, [&](std::size_t at, int length) {
        MPI_Isend(out + at, length, MPI_BYTE, peer, 0, comm(*this), &requests.emplace_back());
      });
    }
    out += to_each[peer] * item;
    in += from_each[peer] * item;
  }
  if (!requests.empty()) MPI_Waitall(int(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
}

}  // namespace credence
