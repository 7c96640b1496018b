#include <gmock/gmock.h>

#include "targets/alpha/target.h"
#include "targets/x86/target.h"

int main(int count, char** words) {
  pipescope::isa::targets() = {&pipescope::x86::target(),
                               &pipescope::x86::target(pipescope::x86::Mode::bits32),
                               &pipescope::alpha::target()};
  testing::InitGoogleMock(&count, words);
  return RUN_ALL_TESTS();
}
