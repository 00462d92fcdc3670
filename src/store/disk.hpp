// What it takes for files to survive a crash, a full disk and a second job.
#pragma once

#include <filesystem>
#include <functional>

#include "core/output_path.hpp"
#include "store/hdf5.hpp"

namespace credence {

/// Claims disk space for the first `bytes` of a file, which is made if need be. On a file system
/// that cannot do so, it only checks that the space is free now.
void reserve(const std::filesystem::path& file, double bytes);

/// Throws unless a new file of this size can be made now, quotas included. It leaves no file.
void try_room(const std::filesystem::path& file, double bytes);

/// Makes an HDF5 file of at most about `bytes`, with all its space reserved. HDF5 does not notice a
/// full disk reliably, so it must never meet one. A failure leaves no file.
void create_reserved(const std::filesystem::path& file, double bytes,
                     const std::function<void(const h5::File&)>& lay_out);

/// Throws unless this host can open the file for writing.
void require_writable(const std::filesystem::path& file);

/// Returns once what this host wrote to the file or folder is on the disk.
void sync_to_disk(const std::filesystem::path& path);

/// A name under which to write the successor of `file`: FILE.1a2b3c4d.new. No name serves twice,
/// since for half a minute an NFS client takes a name to mean the file that it last meant.
std::filesystem::path new_draft_of(const std::filesystem::path& file);
/// Removes the drafts of `file` that killed jobs have left. The caller holds the lock.
void remove_drafts_of(const std::filesystem::path& file);

/// Moves a finished file into place. After a crash `to` is the old file or the new one, whole.
void publish(const std::filesystem::path& from, const std::filesystem::path& to);

/// Keeps other jobs off an output. It dies with its process.
class JobLock {
 public:
  explicit JobLock(const std::filesystem::path& output);
  ~JobLock();
  JobLock(const JobLock&) = delete;
  JobLock& operator=(const JobLock&) = delete;

 private:
  std::filesystem::path path_;
  int descriptor_ = -1;
};

}  // namespace credence
