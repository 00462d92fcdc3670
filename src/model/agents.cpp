#include <credence/agents.hpp>

#include "model/storage.hpp"

namespace credence {

std::uint32_t Agents::step() const { return storage_->step; }

AgentId Agents::id(std::size_t i) const {
  return {storage_->numbers[first_ + i], storage_->replicates[i],
          storage_->groups == nullptr ? 0U : storage_->groups[first_ + i]};
}

void Agents::fill(double* column, double value) const {
  each([=](std::size_t i) { column[i] = value; });
}

void Agents::fill(double* column, StartValue value) const {
  storage_->evaluate(*this, value, column);
}

void Agents::copy(const double* from, double* to) const {
  if (from != to) each([=](std::size_t i) { to[i] = from[i]; });
}

void Agents::copy(Columns from, Columns to) const {
  for (std::size_t c = 0; c < from.count; ++c) copy(from[c], to[c]);
}

const double* Agents::operator[](Parameter parameter) const {
  const Storage::ParameterPlace& place = storage_->parameters[parameter.index];
  return place.spans_batch ? place.values + first_ : place.values;
}

Columns Agents::operator[](Field field) const {
  const Storage::FieldPlace& place = storage_->fields[field.index];
  const Columns of_arm =
      place.columns.slice(arm_ * place.columns_between_arms, place.columns.count);
  if (!place.spans_batch) return of_arm;
  return of_arm.from(place.of_links ? storage_->first_link(first_) : first_);
}

Columns Agents::scratch(std::size_t count) const {
  Columns& free = storage_->free_scratch;
  if (free.count < count) storage_->grow_scratch(count);
  const Columns taken = free.slice(0, count);
  free = free.slice(count, free.count - count);
  return taken;
}

double* Agents::zeros() const {
  double* column = scratch()[0];
  fill(column, 0);
  return column;
}

const Family& Agents::family() const { return *storage_->family; }

Columns Agents::belief() const { return (*this)[storage_->belief]; }

const Evidence& Agents::evidence() const { return storage_->evidence[arm_]; }

Stream Agents::stream(std::size_t i, const RandomKey& key) const {
  return {key, storage_->replicates[i], storage_->numbers[first_ + i], storage_->step};
}

const double* Agents::uniforms(const RandomKey& key) const {
  const Columns room = scratch(5);
  RandomWords words{};
  for (std::size_t w = 0; w < words.size(); ++w) {
    words[w] = reinterpret_cast<std::uint32_t*>(room[w + 1]);
  }
  random_blocks(key, storage_->replicates, storage_->numbers + first_, step(), size_, words);
  double* draws = room[0];
  each([=](std::size_t i) { draws[i] = uniform_of(words[0][i], words[1][i]); });
  return draws;
}

void Agents::fail(std::size_t i, const std::string& problem) const {
  if (storage_->concerned && storage_->concerned[i] == 0) return;
  storage_->fail(first_ + i, problem);
}

}  // namespace credence
