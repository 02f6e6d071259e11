#include "read/otf2/archive/library.hpp"

#include <fmt/format.h>

#include <limits>

#include "base/error.hpp"

namespace ranksight::otf2 {
namespace {

// libotf2 reports a failure once for each frame that it passes; the first report has the cause.
thread_local OTF2_ErrorCode first_failure = OTF2_SUCCESS;

OTF2_ErrorCode remember_failure(void* /*user*/, const char* /*file*/, std::uint64_t /*line*/, const char* /*function*/,
                                OTF2_ErrorCode code, const char* /*format*/, va_list /*arguments*/) {
  if (first_failure == OTF2_SUCCESS && code > OTF2_SUCCESS) first_failure = code;
  return code;
}

constexpr bool is_chunk_size(std::uint64_t size) { return size >= OTF2_CHUNK_SIZE_MIN && size <= OTF2_CHUNK_SIZE_MAX; }

}  // namespace

Reader::Reader(std::string anchor) : anchor_(std::move(anchor)) {
  [[maybe_unused]] static const OTF2_ErrorCallback printing = OTF2_Error_RegisterCallback(remember_failure, nullptr);
  first_failure = OTF2_SUCCESS;
  if (is_broken_anchor(anchor_)) refuse();
  reader_.reset(OTF2_Reader_Open(anchor_.c_str()));
  OTF2_FileSubstrate substrate = OTF2_SUBSTRATE_UNDEFINED;
  if (!reader_ || OTF2_Reader_SetSerialCollectiveCallbacks(reader_.get()) != OTF2_SUCCESS ||
      OTF2_Reader_GetChunkSize(reader_.get(), &event_chunk_size_, &definition_chunk_size_) != OTF2_SUCCESS ||
      OTF2_Reader_GetFileSubstrate(reader_.get(), &substrate) != OTF2_SUCCESS || !is_chunk_size(event_chunk_size_) ||
      !is_chunk_size(definition_chunk_size_)) {
    refuse();
  }
  has_plain_files_ = substrate == OTF2_SUBSTRATE_POSIX;
}

void Reader::refuse() const {
  throw Error(fmt::format(
      "{}: libotf2 {} cannot open this archive: {}. Check that the copy is whole; an archive from a newer OTF2, or in "
      "SIONlib files, needs ranksight built with a libotf2 that can read it.",
      anchor_, OTF2_VERSION,
      OTF2_Error_GetDescription(first_failure == OTF2_SUCCESS ? OTF2_ERROR_INVALID_DATA : first_failure)));
}

std::string Reader::stem() const { return anchor_.substr(0, anchor_.rfind('.')); }

std::string Reader::path_of(OTF2_LocationRef location, FileKind kind) const {
  return fmt::format("{}/{}.{}", stem(), location, kind == FileKind::events ? "evt" : "def");
}

Survey Reader::survey(const std::string& path, FileKind kind) {
  if (!has_plain_files_) return {FileState::whole, std::numeric_limits<std::uint64_t>::max(), true};
  return survey_file(path, kind, kind == FileKind::events ? event_chunk_size_ : definition_chunk_size_, buffer_);
}

FileState Reader::outcome(const Survey& found, OTF2_ErrorCode status, std::uint64_t records_read) const {
  const bool agrees = status == OTF2_SUCCESS && (records_read == found.records || !has_plain_files_);
  return agrees ? found.state : FileState::damaged;
}

FileState Reader::read_global_definitions(const OTF2_GlobalDefReaderCallbacks* callbacks, void* receiver) {
  const Survey found = survey(stem() + ".def", FileKind::definitions);
  if (found.records == 0) return found.state;
  OTF2_GlobalDefReader* const file = OTF2_Reader_GetGlobalDefReader(reader_.get());
  if (!file) return FileState::damaged;
  OTF2_Reader_RegisterGlobalDefCallbacks(reader_.get(), file, callbacks, receiver);
  std::uint64_t count = 0;
  const OTF2_ErrorCode status = OTF2_Reader_ReadGlobalDefinitions(reader_.get(), file, found.records, &count);
  OTF2_Reader_CloseGlobalDefReader(reader_.get(), file);
  return outcome(found, status, count);
}

void Reader::select(std::span<const OTF2_LocationRef> locations) {
  for (const OTF2_LocationRef location : locations) OTF2_Reader_SelectLocation(reader_.get(), location);
  if (OTF2_Reader_OpenEvtFiles(reader_.get()) != OTF2_SUCCESS) refuse();
  OTF2_Reader_OpenDefFiles(reader_.get());  // they are optional
}

FileState Reader::read_local_definitions(OTF2_LocationRef location) {
  // Opening a file costs libotf2 the clearing of a whole chunk, so an empty one stays shut.
  const Survey found = survey(path_of(location, FileKind::definitions), FileKind::definitions);
  if (found.records == 0) return found.state;
  OTF2_DefReader* const file = OTF2_Reader_GetDefReader(reader_.get(), location);
  if (!file) return has_plain_files_ ? FileState::damaged : FileState::missing;
  std::uint64_t count = 0;
  const OTF2_ErrorCode status = OTF2_Reader_ReadLocalDefinitions(reader_.get(), file, found.records, &count);
  OTF2_Reader_CloseDefReader(reader_.get(), file);
  return outcome(found, status, count);
}

FileState Reader::read_events(OTF2_LocationRef location, const Survey& found, const OTF2_EvtReaderCallbacks* callbacks,
                              void* receiver) {
  if (found.records == 0) return found.state;
  OTF2_EvtReader* const file = OTF2_Reader_GetEvtReader(reader_.get(), location);
  if (!file) return has_plain_files_ ? FileState::damaged : FileState::missing;
  OTF2_Reader_RegisterEvtCallbacks(reader_.get(), file, callbacks, receiver);
  std::uint64_t count = 0;
  const OTF2_ErrorCode status = OTF2_Reader_ReadLocalEvents(reader_.get(), file, found.records, &count);
  OTF2_Reader_CloseEvtReader(reader_.get(), file);
  return outcome(found, status, count);
}

}  // namespace ranksight::otf2
