#pragma once

#include <string_view>

namespace pipescope::alpha {

// Assembly for memcpy, memset and the compiler's division routines. It is assembled when it is first needed,
// so that pipescope builds without the cross tools.
std::string_view stand_in_source();

}  // namespace pipescope::alpha
