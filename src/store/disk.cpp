#include "store/disk.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <credence/errors.hpp>
#include <cstring>
#include <random>

#include "core/text.hpp"

namespace credence {
namespace {

namespace fs = std::filesystem;

std::string cannot(std::string_view action, const fs::path& path, int error) {
  return fmt::format("cannot {} {}: {}", action, path.string(), std::strerror(error));
}

// Opens the path for `use`, which returns an error number or 0.
template <class Use>
void with_descriptor(const fs::path& path, int flags, std::string_view action, Use use) {
  const int descriptor = open(path.c_str(), flags | O_CLOEXEC, 0666);
  const int error = descriptor < 0 ? errno : use(descriptor);
  if (descriptor >= 0) close(descriptor);
  if (error != 0) throw JobError(cannot(action, path, error));
}

bool is_still_at(int descriptor, const fs::path& path) {
  struct stat held {};
  struct stat named {};
  return fstat(descriptor, &held) == 0 && stat(path.c_str(), &named) == 0 &&
         held.st_ino == named.st_ino;
}

// Not posix_fallocate, which makes up for a file system's lack by writing a byte to every block.
int allocate(int descriptor, off_t bytes) {
  if (fallocate(descriptor, 0, 0, bytes) == 0) return 0;
  if (errno != EOPNOTSUPP && errno != ENOSYS) return errno;
  struct stat file {};
  struct statvfs disk {};
  if (fstat(descriptor, &file) != 0 || fstatvfs(descriptor, &disk) != 0) return errno;
  const double room = double(disk.f_bavail) * double(disk.f_frsize) + 512 * double(file.st_blocks);
  return double(bytes) > room ? ENOSPC : 0;
}

bool is_draft_of(const fs::path& file, const fs::path& name) {
  const std::string tag = name.stem().extension();  // with its dot
  return name.extension() == ".new" && name.stem().stem() == file.filename() && tag.size() == 9 &&
         tag.find_first_not_of("0123456789abcdef", 1) == std::string::npos;
}

}  // namespace

void reserve(const fs::path& file, double bytes) {
  with_descriptor(file, O_RDWR | O_CREAT, fmt::format("write {} to", format_bytes(bytes)),
                  [&](int descriptor) { return allocate(descriptor, off_t(bytes)); });
}

void try_room(const fs::path& file, double bytes) {
  try {
    reserve(file, bytes);
  } catch (const JobError&) {
    unlink(file.c_str());
    throw;
  }
  unlink(file.c_str());
}

void create_reserved(const fs::path& file, double bytes,
                     const std::function<void(const h5::File&)>& lay_out) {
  // HDF5 would give reserved space back as it creates the file. The trial also removes any older
  // file, which the ranks of a dying job may still be writing to.
  try_room(file, bytes);
  try {
    h5::File created = h5::File::create(file);
    lay_out(created);
    created.close();
    reserve(file, static_cast<double>(file_size(file)));
  } catch (...) {
    unlink(file.c_str());
    throw;
  }
}

void require_writable(const fs::path& file) {
  with_descriptor(file, O_RDWR, "write to", [](int /*descriptor*/) { return 0; });
}

void sync_to_disk(const fs::path& path) {
  with_descriptor(path, O_RDONLY, "save", [](int descriptor) {
    return fsync(descriptor) == 0 || errno == EINVAL ? 0 : errno;  // some cannot sync a folder
  });
}

fs::path new_draft_of(const fs::path& file) {
  return fmt::format("{}.{:08x}.new", file.string(), std::random_device{}());
}

void remove_drafts_of(const fs::path& file) {
  std::error_code unlisted;  // a folder may be writable and yet not readable
  for (const fs::path& path : fs::directory_iterator(folder_of(file), unlisted)) {
    if (is_draft_of(file, path.filename())) unlink(path.c_str());
  }
}

void publish(const fs::path& from, const fs::path& to) {
  sync_to_disk(from);
  if (std::rename(from.c_str(), to.c_str()) != 0) throw JobError(cannot("write", to, errno));
  sync_to_disk(folder_of(to));
}

JobLock::JobLock(const fs::path& output) : path_(output.string() + ".lock") {
  // The holder removes the file as it ends, so a lock counts only on the file that is there now.
  do {
    if (descriptor_ >= 0) close(descriptor_);
    descriptor_ = open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor_ < 0) {
      const int error = errno;
      throw JobError(cannot("write in the folder", folder_of(output), error));
    }
    // Any other error means a file system without locks, which must stay usable.
    if (flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
      close(descriptor_);
      throw InputError(fmt::format(
          "another job is running on {}; wait for it to end, or name another output with -o",
          output.string()));
    }
  } while (!is_still_at(descriptor_, path_));
}

JobLock::~JobLock() {
  if (lseek(descriptor_, 0, SEEK_END) == 0) unlink(path_.c_str());  // else the file is a user's
  close(descriptor_);
}

}  // namespace credence
