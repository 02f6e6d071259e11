#pragma once

#include "read/recording/frame_names.hpp"
#include "read/recording/process.hpp"

namespace ranksight::recording {

// One of the functions at a spot.
struct SourceFrame {
  std::string name;
  Provenance provenance = Provenance::program;
  SiteId line = SiteId::none;
  bool is_inlined = false;
  bool has_name = true;  // or else that of its module
};

// The functions at each spot of the processes, and the site of a call from there.
class Sources {
 public:
  struct Known {
    std::vector<SourceFrame> frames{};  // outermost first
    SiteId site = SiteId::none;
  };

  // It reads the programs and libraries that are still as they were, and sets each call's site from its address.
  Sources(std::span<Process> processes, Trace& trace);

  const Known& at(const Process& process, const Spot& spot) const;

  std::map<std::string, Time, std::less<>> files;  // as in Recorded

 private:
  std::map<Module, std::map<std::uint64_t, Known>> modules_;
  std::map<std::tuple<std::string, std::string, std::uint64_t>, Known> scripts_;
  Known unknown_{{{.name = "[code made at run time]", .has_name = false}}};
};

}  // namespace ranksight::recording
