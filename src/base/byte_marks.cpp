// Highway includes this file once per instruction set, and picks among the copies at run time.
#include "base/byte_marks.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "base/byte_marks.cpp"
#include <hwy/foreach_target.h>  // NOLINT(misc-header-include-cycle)
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ranksight::HWY_NAMESPACE {
namespace {

void mark_bytes(const std::uint8_t* text, std::size_t size, std::uint8_t byte, std::uint8_t* bits) {
  namespace simd = hwy::HWY_NAMESPACE;
  const simd::CappedTag<std::uint8_t, 64> tag;
  const std::size_t width = simd::Lanes(tag);
  const auto wanted = simd::Set(tag, byte);
  for (std::size_t at = 0; at < size; at += width) {
    if (width >= 8) {
      simd::StoreMaskBits(tag, simd::Eq(simd::LoadU(tag, text + at), wanted), bits + at / 8);
    } else {  // Highway's one-lane target
      const unsigned before = at % 8 == 0 ? 0U : bits[at / 8];
      bits[at / 8] = static_cast<std::uint8_t>(before | (text[at] == byte ? 1U : 0U) << (at % 8));
    }
  }
}

}  // namespace
}  // namespace ranksight::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ranksight {

HWY_EXPORT(mark_bytes);  // NOLINT

void ByteMarks::scan(std::string_view text, char byte) {
  bits_.resize(text.size() / 8 + 24);
  HWY_DYNAMIC_DISPATCH(mark_bytes)(reinterpret_cast<const std::uint8_t*>(text.data()), text.size(),
                                   static_cast<std::uint8_t>(byte), bits_.data());
  bits_[text.size() / 8] |= static_cast<std::uint8_t>(1U << (text.size() % 8));
}

}  // namespace ranksight
#endif
