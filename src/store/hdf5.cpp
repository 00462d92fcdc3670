#include "store/hdf5.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <hdf5.h>
#include <hdf5_hl.h>
#include <unistd.h>

#include <algorithm>
#include <credence/errors.hpp>
#include <cstdlib>
#include <mutex>

namespace credence::h5 {
namespace {

// MPI counts bytes in an int, so HDF5 1.10 fails on 2 GiB. Pieces of 32 MiB are as fast as any.
constexpr std::uint64_t most_at_once = 1 << 22;

// The innermost entry of HDF5's error stack is the one that names the cause.
[[noreturn]] void fail() {
  std::string cause = "no cause given";
  const auto note = [](unsigned depth, const H5E_error2_t* error, void* text) -> herr_t {
    if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(text) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, note, &cause);
  std::erase(cause, '\n');
  throw JobError("HDF5 failed: " + cause);
}

template <class Status>
Status check(Status status) {
  if (status < 0) fail();
  return status;
}

Handle type_of(Type type) {
  if (type == Type::text) {
    Handle text(H5Tcopy(H5T_C_S1));
    check(H5Tset_size(text, H5T_VARIABLE));
    check(H5Tset_cset(text, H5T_CSET_UTF8));
    return text;
  }
  const std::array<hid_t, 5> numbers{H5T_IEEE_F64LE, H5T_STD_I64LE, H5T_STD_U64LE, H5T_STD_I32LE,
                                     H5T_STD_I8LE};
  return Handle(H5Tcopy(numbers.at(static_cast<std::size_t>(type))));
}

hid_t native(const double* /*values*/) { return H5T_NATIVE_DOUBLE; }
hid_t native(const std::int32_t* /*values*/) { return H5T_NATIVE_INT32; }
hid_t native(const std::int64_t* /*values*/) { return H5T_NATIVE_INT64; }
hid_t native(const std::uint64_t* /*values*/) { return H5T_NATIVE_UINT64; }

Handle space_of(const std::vector<std::uint64_t>& shape) {
  const std::vector<hsize_t> sizes(shape.begin(), shape.end());
  return Handle(H5Screate_simple(int(sizes.size()), sizes.data(), nullptr));
}

struct Selection {
  Handle in_memory, in_file;
};

Selection select(hid_t dataset, const Box& box) {
  std::vector<hsize_t> start, count;
  for (const Interval& block : box) {
    start.push_back(block.first);
    count.push_back(block.size());
  }
  Selection selection{space_of({count.begin(), count.end()}), Handle(H5Dget_space(dataset))};
  check(H5Sselect_hyperslab(selection.in_file, H5S_SELECT_SET, start.data(), nullptr, count.data(),
                            nullptr));
  return selection;
}

// To convert between types HDF5 would clear a megabyte, however few the values.
hid_t transfer(const Box& box) {
  constexpr std::size_t few = 1024;
  static const hid_t small = [] {
    const hid_t list = check(H5Pcreate(H5P_DATASET_XFER));
    check(H5Pset_buffer(list, 8 * few, nullptr, nullptr));
    return list;
  }();
  return volume(box) <= few ? small : H5P_DEFAULT;
}

template <class Item>
void write_list(hid_t object, const char* name, hid_t type, const std::vector<Item>& items) {
  const Handle list(
      H5Acreate2(object, name, type, space_of({items.size()}), H5P_DEFAULT, H5P_DEFAULT));
  check(H5Awrite(list, type, items.data()));
}

hobj_ref_t reference_to(hid_t object) {
  hobj_ref_t reference = 0;
  check(H5Rcreate(&reference, object, ".", H5R_OBJECT, -1));
  return reference;
}

void write_attribute(hid_t object, const std::string& name, hid_t type, const void* value) {
  const Handle attribute(
      check(H5Aexists(object, name.c_str())) > 0
          ? H5Aopen(object, name.c_str(), H5P_DEFAULT)
          : H5Acreate2(object, name.c_str(), type, space_of({}), H5P_DEFAULT, H5P_DEFAULT));
  check(H5Awrite(attribute, type, value));
}

std::string take_text(char* text) {
  std::string result = text == nullptr ? "" : text;
  H5free_memory(text);
  return result;
}

// With a `constant`, no space is allocated and every element reads as that.
Dataset create_dataset(hid_t group, const std::string& name, Type type,
                       const std::vector<std::uint64_t>& shape, const double* constant = nullptr) {
  const Handle creation(H5Pcreate(H5P_DATASET_CREATE));
  check(H5Pset_obj_track_times(creation, false));
  if (constant != nullptr) {
    check(H5Pset_fill_value(creation, native(constant), constant));
  } else {
    check(H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY));
    if (type != Type::text) check(H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER));
  }
  return Dataset(H5Dcreate2(group, name.c_str(), type_of(type), space_of(shape), H5P_DEFAULT,
                            creation, H5P_DEFAULT));
}

Dataset create_variable(hid_t group, const std::string& name, Type type,
                        const Dimensions& dimensions, const std::string& long_name,
                        const double* constant) {
  std::vector<std::uint64_t> shape;
  for (const Dataset* dimension : dimensions) shape.push_back(dimension->extent()[0].size());
  Dataset variable = create_dataset(group, name, type, shape, constant);
  variable.attach(dimensions);
  variable.set("long_name", long_name);
  return variable;
}

// HDF5 reads its environment once, as it starts, and lets that overrule a file's properties.
void start_library() {
  // Jobs have a lock of their own, and readers of unfinished work need none.
  setenv("HDF5_USE_FILE_LOCKING", "FALSE", 1);
  // On NFS, HDF5 1.14 refuses independent writes, lest a rank read what another has not synced.
  // Here no rank reads a file that is open for writing.
  setenv("HDF5_DO_MPI_FILE_SYNC", "FALSE", 1);
  // After a failed write, HDF5's own clean-up at exit would crash.
  H5dont_atexit();
}

Handle file_access() {
  static std::once_flag started;
  std::call_once(started, start_library);
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  Handle access(H5Pcreate(H5P_FILE_ACCESS));
  // Later formats mark a file as open, and it would not open again after a kill.
  check(H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18));
  check(H5Pset_file_locking(access, false, true));  // if the user's program started HDF5 first
  // The sieve would read and write back its neighbourhood for each small write.
  check(H5Pset_sieve_buf_size(access, 0));
  // Each object is used once or twice, and a cache of the default size only crowds the processor's.
  H5AC_cache_config_t cache{.version = H5AC__CURR_CACHE_CONFIG_VERSION};
  check(H5Pget_mdc_config(access, &cache));
  cache.initial_size = cache.min_size = cache.max_size = 1 << 17;
  check(H5Pset_mdc_config(access, &cache));
  return access;
}

}  // namespace

std::vector<Box> pieces_of(const Box& box, std::uint64_t most) {
  if (volume(box) == 0) return {};
  if (volume(box) <= most) return {box};
  const auto d = std::ranges::find_if(box, [](Interval b) { return b.size() > 1; }) - box.begin();
  Box lower = box, upper = box;
  lower[d].last = upper[d].first = box[d].first + box[d].size() / 2;
  std::vector<Box> pieces = pieces_of(lower, most);
  std::ranges::move(pieces_of(upper, most), std::back_inserter(pieces));
  return pieces;
}

Handle::Handle(std::int64_t id) : id_(check(id)) {}

Handle& Handle::operator=(Handle&& other) noexcept {
  std::swap(id_, other.id_);
  return *this;
}

Handle::~Handle() {
  if (id_ >= 0) H5Idec_ref(id_);
}

void Object::set(const std::string& name, const std::string& value) const {
  const char* text = value.c_str();
  write_attribute(id_, name, type_of(Type::text), &text);
}

void Object::set(const std::string& name, std::int64_t value) const {
  write_attribute(id_, name, native(&value), &value);
}

void Object::set(const std::string& name, double value) const {
  write_attribute(id_, name, native(&value), &value);
}

bool Object::has_attribute(const std::string& name) const {
  return check(H5Aexists(id_, name.c_str())) > 0;
}

std::string Object::text(const std::string& name) const {
  char* text = nullptr;
  check(H5Aread(Handle(H5Aopen(id_, name.c_str(), H5P_DEFAULT)), type_of(Type::text), &text));
  return take_text(text);
}

double Object::number(const std::string& name) const {
  double value = 0;
  check(H5Aread(Handle(H5Aopen(id_, name.c_str(), H5P_DEFAULT)), native(&value), &value));
  return value;
}

// The two attributes of HDF5's specification of dimension scales, each written once.
// H5DSattach_scale rewrites both for every pair, which was a quarter of the time of a long sweep.
void Dataset::attach(const std::vector<const Dataset*>& dimensions) const {
  static const hid_t type = check(H5Tvlen_create(H5T_STD_REF_OBJ));
  std::vector<hobj_ref_t> scales(dimensions.size());
  std::vector<hvl_t> lists;
  for (std::size_t d = 0; d < dimensions.size(); ++d) {
    dimensions[d]->uses_.push_back({reference_to(id_), int(d)});
    scales[d] = reference_to(*dimensions[d]);
    lists.push_back({1, &scales[d]});
  }
  if (!lists.empty()) write_list(id_, "DIMENSION_LIST", type, lists);
}

Dataset::~Dataset() {
  if (uses_.empty()) return;
  try {
    const Handle type(H5Tcreate(H5T_COMPOUND, sizeof(Use)));
    check(H5Tinsert(type, "dataset", offsetof(Use, dataset), H5T_STD_REF_OBJ));
    check(H5Tinsert(type, "dimension", offsetof(Use, dimension), H5T_NATIVE_INT));
    write_list(id_, "REFERENCE_LIST", type, uses_);
  } catch (const std::exception&) {  // it fails only as the disk does, and so will File::close
  }
}

Box Dataset::extent() const {
  std::array<hsize_t, H5S_MAX_RANK> sizes{};
  Box box(check(H5Sget_simple_extent_dims(Handle(H5Dget_space(id_)), sizes.data(), nullptr)));
  for (std::size_t d = 0; d < box.size(); ++d) box[d].last = sizes[d];
  return box;
}

Interval Dataset::bytes() const {
  const std::uint64_t size = H5Dget_storage_size(id_), first = size > 0 ? H5Dget_offset(id_) : 0;
  return {first, first + size};
}

bool Dataset::holds_text() const { return H5Tget_class(Handle(H5Dget_type(id_))) == H5T_STRING; }

bool Dataset::holds_integers() const {
  return H5Tget_class(Handle(H5Dget_type(id_))) == H5T_INTEGER;
}

template <class T>
void Dataset::write(const Box& box, const T* values) const {
  for (const Box& piece : pieces_of(box, most_at_once)) {
    const Selection where = select(id_, piece);
    check(H5Dwrite(id_, native(values), where.in_memory, where.in_file, transfer(piece), values));
    values += volume(piece);
  }
}

template <class T>
std::vector<T> Dataset::read(const Box& box) const {
  std::vector<T> values(volume(box));
  T* next = values.data();
  for (const Box& piece : pieces_of(box, most_at_once)) {
    const Selection where = select(id_, piece);
    check(H5Dread(id_, native(next), where.in_memory, where.in_file, transfer(piece), next));
    next += volume(piece);
  }
  return values;
}

template void Dataset::write(const Box&, const double*) const;
template void Dataset::write(const Box&, const std::int32_t*) const;
template void Dataset::write(const Box&, const std::int64_t*) const;
template void Dataset::write(const Box&, const std::uint64_t*) const;
template std::vector<double> Dataset::read(const Box&) const;
template std::vector<std::int64_t> Dataset::read(const Box&) const;
template std::vector<std::uint64_t> Dataset::read(const Box&) const;

void Dataset::write(const std::vector<std::string>& texts) const {
  std::vector<const char*> pointers;
  pointers.reserve(texts.size());
  for (const std::string& text : texts) pointers.push_back(text.c_str());
  check(H5Dwrite(id_, type_of(Type::text), H5S_ALL, H5S_ALL, H5P_DEFAULT, pointers.data()));
}

std::vector<std::string> Dataset::read_texts() const {
  std::vector<char*> pointers(volume(extent()));
  check(H5Dread(id_, type_of(Type::text), H5S_ALL, H5S_ALL, H5P_DEFAULT, pointers.data()));
  std::vector<std::string> texts;
  texts.reserve(pointers.size());
  for (char* text : pointers) texts.push_back(take_text(text));
  return texts;
}

bool Group::has(const std::string& name) const {
  return check(H5Lexists(id_, name.c_str(), H5P_DEFAULT)) > 0;
}

std::vector<std::string> Group::names() const {
  std::vector<std::string> names;
  const auto add = [](hid_t, const char* name, const H5L_info_t*, void* list) {
    static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    return herr_t{0};
  };
  check(H5Literate(id_, H5_INDEX_NAME, H5_ITER_INC, nullptr, add, &names));
  return names;
}

Group Group::group(const std::string& path) const {
  return Group(H5Gopen2(id_, path.c_str(), H5P_DEFAULT));
}

Dataset Group::dataset(const std::string& path) const {
  return Dataset(H5Dopen2(id_, path.c_str(), H5P_DEFAULT));
}

Group Group::add_group(const std::string& name) const {
  return Group(H5Gcreate2(id_, name.c_str(), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
}

Dataset Group::add_array(const std::string& name, Type type,
                         const std::vector<std::uint64_t>& shape) const {
  return create_dataset(id_, name, type, shape);
}

Dataset Group::add_coordinate(const std::string& name, Type type, std::uint64_t size,
                              const std::string& long_name) const {
  Dataset scale = add_array(name, type, {size});
  check(H5DSset_scale(scale, name.c_str()));
  scale.set("long_name", long_name);
  return scale;
}

Dataset Group::add_index(const std::string& name, std::uint64_t size,
                         const std::string& long_name) const {
  std::vector<std::int64_t> values(size);
  std::iota(values.begin(), values.end(), 0);
  Dataset scale = add_coordinate(name, Type::int64, size, long_name);
  scale.write(values);
  return scale;
}

Dataset Group::add_dimension(const std::string& name, std::uint64_t size) const {
  const double zero = 0;
  Dataset scale = create_dataset(id_, name, Type::int8, {size}, &zero);
  // netCDF knows such a dimension by this exact name.
  const auto mark = fmt::format("This is a netCDF dimension but not a netCDF variable.{:10}", size);
  check(H5DSset_scale(scale, mark.c_str()));
  return scale;
}

Dataset Group::add_variable(const std::string& name, Type type, const Dimensions& dimensions,
                            const std::string& long_name) const {
  return create_variable(id_, name, type, dimensions, long_name, nullptr);
}

Dataset Group::add_constant(const std::string& name, Type type, const Dimensions& dimensions,
                            const std::string& long_name, double value) const {
  return create_variable(id_, name, type, dimensions, long_name, &value);
}

File File::create(const std::filesystem::path& path) {
  const Handle access = file_access();
  const Handle creation(H5Pcreate(H5P_FILE_CREATE));
  // With all its attributes in the root's header, replacing one is a single write.
  check(H5Pset_attr_phase_change(creation, 64, 48));
  return File(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, creation, access));
}

File File::read(const std::filesystem::path& path) {
  const Handle access = file_access();
  check(H5Pset_sieve_buf_size(access, 1 << 16));
  return File(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access));
}

File File::update(const std::filesystem::path& path, const Ranks& ranks) {
  const Handle access = file_access();
  if (ranks.size() > 1) {
    check(H5Pset_fapl_mpio(access, MPI_Comm_f2c(ranks.handle()), MPI_INFO_NULL));
  }
  if (ranks.size() == 1 || path.native().find(':') == std::string::npos) {
    return File(H5Fopen(path.c_str(), H5F_ACC_RDWR, access));
  }
  // MPI takes whatever precedes a colon for the name of a file system, so it gets an alias.
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const hid_t id = H5Fopen(fmt::format("/dev/fd/{}", descriptor).c_str(), H5F_ACC_RDWR, access);
  ::close(descriptor);
  return File(id);
}

void File::close() { check(H5Fclose(std::exchange(id_, -1))); }

}  // namespace credence::h5
