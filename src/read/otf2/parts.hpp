// The files of an archive: NAME.otf2, NAME.def and those in the folder NAME.
#pragma once

#include <string>
#include <vector>

#include "base/input.hpp"
#include "base/scratch_folder.hpp"

namespace ranksight::otf2 {

class Parts {
 public:
  // Throws Error unless the anchor lies beside its definitions.
  explicit Parts(const Input& anchor);

  // The path without the anchor's suffixes.
  const std::string& stem() const { return stem_; }

  // All but the anchor.
  const std::vector<std::string>& others() const { return others_; }

  // Whether any has been compressed, which libotf2 cannot read.
  bool need_decoding() const;

  // Puts a plain archive into the folder, and gives its stem.
  std::string decode_into(const ScratchFolder& folder, Diagnostics& diagnostics) const;

 private:
  Input anchor_;
  std::string stem_;
  std::vector<std::string> others_;
};

}  // namespace ranksight::otf2
