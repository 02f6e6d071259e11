#include "model/sites.hpp"

#include "model/limits.hpp"

namespace ranksight {

std::uint32_t SiteTable::intern_text(std::string_view text) {
  name_limit.check(text.size());
  return text_ids_.get(text, [&] { return texts_.append(std::string(text)); });
}

SiteId SiteTable::intern(std::string_view file, std::uint64_t line, std::string_view detail) {
  const std::scoped_lock lock(mutex_);
  const std::uint32_t file_id = intern_text(file);
  const std::uint32_t detail_id = intern_text(detail);
  const auto [entry, is_new] = ids_.try_emplace({pack(file_id, detail_id), line}, SiteId{size()});
  if (is_new) sites_.append({texts_[file_id], line, texts_[detail_id]});
  return entry->second;
}

}  // namespace ranksight
