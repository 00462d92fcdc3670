// MPI's own shared windows are files in /dev/shm, which containers keep small, which a kill leaves
// behind, and which are not aligned for huge pages. So the host's first rank makes an anonymous
// file, and the others open it through /proc.
#include "parallel/host.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <mpi.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <atomic>
#include <credence/errors.hpp>
#include <cstring>

namespace credence {
namespace {

constexpr std::size_t huge_page = BigAllocator<char>::huge_page;
constexpr int collapse_to_huge_pages = 25;  // MADV_COLLAPSE, which older headers lack

/// What another process needs to open a file, and to know that it is the right one.
struct FileAddress {
  pid_t process;
  int descriptor;
  dev_t device;
  ino_t inode;
};

[[noreturn]] void cannot_share() {
  throw JobError(fmt::format("the ranks of a host cannot share memory: {}", std::strerror(errno)));
}

std::shared_ptr<void> closing(int descriptor) {
  if (descriptor < 0) cannot_share();
  return {nullptr, [descriptor](void* /*none*/) { close(descriptor); }};
}

// At a multiple of the size of a huge page.
SharedMemory map_file(const FileAddress& file, std::size_t bytes) {
  const std::string path = fmt::format("/proc/{}/fd/{}", file.process, file.descriptor);
  struct stat found {};
  if (stat(path.c_str(), &found) != 0 || found.st_dev != file.device ||
      found.st_ino != file.inode) {
    cannot_share();
  }
  const int descriptor = open(path.c_str(), O_RDWR | O_CLOEXEC);
  const auto closer = closing(descriptor);
  std::size_t room = bytes + huge_page;
  void* const reserved = mmap(nullptr, room, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (reserved == MAP_FAILED) throw std::bad_alloc();
  const std::shared_ptr<void> owner(reserved, [room](void* start) { munmap(start, room); });
  void* start = reserved;
  std::align(huge_page, bytes, start, room);
  if (mmap(start, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, descriptor, 0) != start) {
    cannot_share();
  }
  return SharedMemory({owner, start});
}

// A large network's random reads would otherwise miss the TLB. Only pages in use can be collapsed.
void ask_for_huge_pages(void* memory, std::size_t bytes, Interval pages) {
  for (std::uint64_t page = pages.first; page < pages.last; ++page) {
    static_cast<char*>(memory)[page * huge_page] = 0;
  }
  if (bytes < huge_page) return;
  madvise(static_cast<char*>(memory) + pages.first * huge_page, pages.size() * huge_page,
          collapse_to_huge_pages);
}

}  // namespace

std::shared_ptr<const Host> Host::of(const Ranks& all) {
  const char* wish = std::getenv("CREDENCE_SHARE_MEMORY");
  if (all.size() == 1 || all.any(wish != nullptr && std::string_view(wish) == "0")) return nullptr;
  auto host = std::make_shared<const Host>(all);
  if (!all.any(host->ranks().size() > 1)) return nullptr;
  try {
    host->share(1);
  } catch (const JobError&) {  // as between containers; the halo then carries everything
    return nullptr;
  }
  return host;
}

Host::Host(const Ranks& all) : all_(all) {
  MPI_Comm near = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_Comm_f2c(all.handle()), MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &near);
  ranks_ = Ranks(MPI_Comm_c2f(near));
  members_ = ranks_.all_gather(all.rank());
}

Host::~Host() {
  MPI_Comm near = MPI_Comm_f2c(ranks_.handle());
  MPI_Comm_free(&near);
}

SharedMemory Host::share(std::size_t bytes) const {
  const std::size_t pages = bytes / huge_page;
  bytes = pages > 0 ? (pages + 1) * huge_page : bytes + 1;
  FileAddress file{getpid(), -1, 0, 0};
  std::shared_ptr<void> closer;
  all_.agree([&] {
    if (!ranks_.is_root()) return;
    closer = closing(file.descriptor = memfd_create("credence", MFD_CLOEXEC));
    struct stat made {};
    if (ftruncate(file.descriptor, off_t(bytes)) != 0 || fstat(file.descriptor, &made) != 0) {
      cannot_share();
    }
    file.device = made.st_dev;
    file.inode = made.st_ino;
  });
  file = ranks_.all_gather(file)[0];
  SharedMemory memory;
  all_.agree([&] {
    memory = map_file(file, bytes);
    ask_for_huge_pages(memory.data(), bytes, Interval::share(bytes / huge_page, ranks_));
  });
  return memory;
}

void Host::meet() const {
  std::atomic_thread_fence(std::memory_order_seq_cst);
  MPI_Barrier(MPI_Comm_f2c(ranks_.handle()));
  std::atomic_thread_fence(std::memory_order_seq_cst);
}

}  // namespace credence
