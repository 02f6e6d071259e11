#include "views/words/source.hpp"

namespace ranksight {

std::string listing_note(const Listing& listing) {
  if (listing.file.empty())
    return "No line of it is known. Build the program with `-g`, and record it with `ranksight record`.";
  switch (listing.withheld) {
    case Withheld::not_a_recording:
      return "Only for a recording can the source be shown.";
    case Withheld::made_elsewhere:
      return "The source is not shown, since this is a copy, an index or somebody else's recording. If you trust it, "
             "name the folder of its source with `--source DIR`.";
    case Withheld::no_source:
      return "This is not a source file of the program, so it is not shown.";
    case Withheld::missing:
      return "The file is not at hand. `--source DIR` names the folder to look in.";
    case Withheld::changed:
      return "The file has changed since the program was built, so its line numbers may no longer match.";
    case Withheld::no:
      break;
  }
  return listing.is_unchecked ? "The file is newer than the program, so check that it is the one that was built." : "";
}

}  // namespace ranksight
