// The one file above the seam that names what lies below it.
#include "api/targets.h"

#include "targets/alpha/target.h"
#include "targets/x86/target.h"
#ifdef PIPESCOPE_NATIVE
#include "native/host.h"
#endif

namespace pipescope::api {

void add_targets() {
  if (isa::targets().empty())
    isa::targets() = {&x86::target(), &x86::target(x86::Mode::bits32), &alpha::target()};
}

const run::Host* native_host() {
#ifdef PIPESCOPE_NATIVE
  return &native::host();
#else
  return nullptr;
#endif
}

}  // namespace pipescope::api
