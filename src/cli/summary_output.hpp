// The forms in which `credence summary` prints.
#pragma once

#include "study/summary.hpp"

namespace credence {

/// The first `rows` conditions, for people. On a terminal, a wide table is cut into several.
void print_summary_table(const StoredResult& result, const Summary& summary, std::size_t rows);

enum class DataFormat { json, csv };
void print_summary_data(const StoredResult& result, const Summary& summary, DataFormat format);
/// CSV with a row for each replicate.
void print_replicates(const StoredResult& result);

/// A condition's value on an axis, for people.
std::string label_text(const Setting::Value& label);

}  // namespace credence
