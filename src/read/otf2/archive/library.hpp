// libotf2's reader, made quiet and safe to use from C++.
#pragma once

#include <otf2/otf2.h>

#include <exception>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "read/otf2/archive/survey.hpp"

namespace ranksight::otf2 {

// Carries an exception around libotf2's frames, which it must not cross.
class CallbackGuard {
 public:
  template <class Body>
  OTF2_CallbackCode run(Body body) noexcept {
    try {
      body();
      return OTF2_CALLBACK_SUCCESS;
    } catch (...) {
      caught_ = std::current_exception();
      return OTF2_CALLBACK_INTERRUPT;
    }
  }

  void rethrow() const {
    if (caught_) std::rethrow_exception(caught_);
  }

 private:
  std::exception_ptr caught_;
};

struct EventCallbacks : std::unique_ptr<OTF2_EvtReaderCallbacks, void (*)(OTF2_EvtReaderCallbacks*)> {
  EventCallbacks() : unique_ptr(OTF2_EvtReaderCallbacks_New(), OTF2_EvtReaderCallbacks_Delete) {}
};

// An open archive, for one thread. Each `read` delivers the records before the file's first flaw and tells its state.
class Reader {
 public:
  // Throws Error.
  explicit Reader(std::string anchor);

  FileState read_global_definitions(const OTF2_GlobalDefReaderCallbacks* callbacks, void* receiver);

  // Once, before any of them is read. libotf2 searches this list for each location, so keep it short.
  void select(std::span<const OTF2_LocationRef> locations);

  // Its mapping tables and clock offsets then apply to the location's events.
  FileState read_local_definitions(OTF2_LocationRef location);
  Survey survey_events(OTF2_LocationRef location) {
    return survey(path_of(location, FileKind::events), FileKind::events);
  }
  FileState read_events(OTF2_LocationRef location, const Survey& found, const OTF2_EvtReaderCallbacks* callbacks,
                        void* receiver);

  // What libotf2 takes for itself: two chunks of events or one of definitions, and a file's buffer.
  std::uint64_t memory_to_read() const { return std::max(2 * event_chunk_size_, definition_chunk_size_) + (4U << 20U); }

  // The anchor's path without ".otf2", which is the folder of the locations' files.
  std::string stem() const;
  std::string path_of(OTF2_LocationRef location, FileKind kind) const;

 private:
  Survey survey(const std::string& path, FileKind kind);
  FileState outcome(const Survey& found, OTF2_ErrorCode status, std::uint64_t records_read) const;
  [[noreturn]] void refuse() const;

  std::string anchor_;
  std::unique_ptr<OTF2_Reader, OTF2_ErrorCode (*)(OTF2_Reader*)> reader_{nullptr, OTF2_Reader_Close};
  std::uint64_t event_chunk_size_ = 0;
  std::uint64_t definition_chunk_size_ = 0;
  bool has_plain_files_ = false;  // and not a SIONlib container, which cannot be surveyed
  std::vector<char> buffer_;
};

}  // namespace ranksight::otf2
