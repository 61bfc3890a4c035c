// Small text helpers. None depends on the locale.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace gemmsweep {

inline constexpr auto npos = std::string_view::npos;

std::string_view trim(std::string_view text);
std::string lowercase(std::string_view text);

// Keeps empty pieces, so that "a,,b" can be refused.
std::vector<std::string_view> split(std::string_view text, char separator);
std::string join(std::span<const std::string> pieces, std::string_view separator);

// " (did you mean float16?)", or nothing where no choice is close.
std::string suggestion(std::string_view typed, std::span<const std::string> choices);

// "1.5 GiB"
std::string format_bytes(std::int64_t bytes);

}  // namespace gemmsweep
