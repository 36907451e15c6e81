// The methods that solve tridiagonal lines.
#pragma once

#include <array>
#include <cstdint>

namespace heptad {

enum class LineMethod : std::uint8_t { automatic, thomas, cr, pcr, cr_pcr, thomas_pcr };

inline constexpr std::array line_method_names{"auto", "thomas", "cr", "pcr", "cr_pcr", "thomas_pcr"};

}  // namespace heptad
