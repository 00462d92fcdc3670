// TOML text to settings, and back.
#pragma once

#include <credence/settings.hpp>

namespace credence {

/// The whole of a document, as a table. `name` and `folder` say where it came from.
Setting parse_toml(std::string_view text, const std::string& name,
                   const std::filesystem::path& folder);

/// The text of a run file.
std::string read_settings_text(const std::filesystem::path& file);

/// The KEY=VALUE of a `--set`. A value that is not TOML is a string.
Setting parse_assignment(std::string_view assignment);

std::string toml_string(std::string_view text);
/// One part of a key, quoted if it has to be.
std::string toml_key(std::string_view name);

}  // namespace credence
