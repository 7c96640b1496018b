#pragma once

#include "program/load.h"

namespace pipescope::program {

// One object of a kernel as assembly, and how to load the kernel with other text in its place.
class Editable {
 public:
  enum class Origin : uint8_t { assembly, compiled, disassembled };

  // `program` is the kernel as it loads with these options, and `hot` are addresses of its code that all lie
  // in the object wanted. Throws InputError.
  Editable(std::string kernel, LoadOptions options, const Program& program, const std::vector<Address>& hot,
           bool disassembles);

  const Assembly& assembly() const { return assembly_; }
  Origin origin() const { return origin_; }
  const std::string& object() const { return object_; }
  const LoadOptions& options() const { return options_; }

  // Each marked region is a Program of its own.
  std::vector<Program> load(const SourceText& source) const;

 private:
  std::string kernel_;
  LoadOptions options_;
  std::string object_;
  Assembly assembly_;
  Origin origin_ = Origin::assembly;
};

}  // namespace pipescope::program
