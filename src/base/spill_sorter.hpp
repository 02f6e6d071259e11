#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "base/parallel.hpp"
#include "base/workspace.hpp"

namespace ranksight {

// Many lists of rows, each read back in the order of `Less`; rows that tie keep the order in which they came.
// A list is a chain of small pages, which are sorted one by one, moved to disk when they outgrow the budget, and merged
// as they are read. Input that is nearly in order costs about linear time.
//
// One thread at a time appends. After `seal`, threads may drain different lists.
template <class Row, class Less>
class SpillSorter {
  static_assert(std::is_trivially_copyable_v<Row>);

  struct Page {
    std::vector<Row> rows;  // empty once on disk
    std::size_t size_on_disk = 0;
    std::uint64_t offset = 0;
    Row first{};
    std::ptrdiff_t source = 0;
  };

 public:
  class Cursor;

  SpillSorter(const Workspace& workspace, std::uint64_t budget) : file_(workspace), budget_(budget) {}

  void append(std::size_t list, const Row& row) {
    if (list >= lists_.size()) lists_.resize(list + 1);
    std::vector<Page>& pages = lists_[list];
    if (pages.empty() || pages.back().rows.size() == pages.back().rows.capacity()) make_room(pages);
    pages.back().rows.push_back(row);
  }

  void seal() {
    for_pages_in_memory([](Page& page) { sort(page); });
  }

  // Each list can be drained once. Its memory is freed as it is read.
  Cursor drain(std::size_t list) { return Cursor(take_pages(list), file_); }

  std::uint64_t size(std::size_t list) const {
    std::uint64_t rows = 0;
    for (const Page& page : list < lists_.size() ? lists_[list] : std::span<const Page>())
      rows += page.rows.size() + page.size_on_disk;
    return rows;
  }

  // Moves a list's rows to the end of `bytes`, for another sorter to adopt.
  void give(std::size_t list, std::string& bytes) {
    for (const Page& page : take_pages(list)) {
      bytes.append(reinterpret_cast<const char*>(page.rows.data()), page.rows.size() * sizeof(Row));
      bytes_in_memory_ -= page.rows.capacity() * sizeof(Row);
      if (page.size_on_disk == 0) continue;
      const std::size_t size = page.size_on_disk * sizeof(Row);
      file_.read(page.offset, std::span(bytes.append(size, '\0')).last(size));
    }
  }

  // After the last `append`. Rows that tie come by rising `source`, and the sorter's own have 0.
  void adopt(std::size_t list, std::ptrdiff_t source, std::string_view bytes) {
    if (list >= lists_.size()) lists_.resize(list + 1);
    while (!bytes.empty()) {
      const std::size_t count = std::min(bytes.size() / sizeof(Row), most_rows);
      Page& page = add_page(lists_[list], count);
      page.source = source;
      page.rows.resize(count);
      bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(page.rows.data()), count * sizeof(Row)));
    }
  }

 private:
  static constexpr std::size_t least_rows = 8;
  static constexpr std::size_t most_rows = std::size_t{96} * 1024 / sizeof(Row);  // below malloc's mmap threshold
  static constexpr std::size_t slice_rows = most_rows / 16;
  static constexpr std::ptrdiff_t near_rows = 32;

  // A page grows before another is begun: with many lists, the records of small pages would themselves fill the memory.
  [[gnu::noinline]] void make_room(std::vector<Page>& pages) {
    const std::size_t held = pages.empty() ? 0 : pages.back().rows.size();
    const std::size_t more = std::min(held, most_rows - held);
    if (more > 0 && bytes_in_memory_ + more * sizeof(Row) <= budget_) {
      bytes_in_memory_ += more * sizeof(Row);
      pages.back().rows.reserve(held + more);
      return;
    }
    if (more > 0) spill();
    add_page(pages, held == most_rows ? most_rows : least_rows);
  }

  Page& add_page(std::vector<Page>& pages, std::size_t capacity) {
    if (bytes_in_memory_ + capacity * sizeof(Row) > budget_) spill();
    bytes_in_memory_ += capacity * sizeof(Row);
    pages.emplace_back().rows.reserve(capacity);
    return pages.back();
  }

  std::vector<Page> take_pages(std::size_t list) {
    if (list >= lists_.size()) return {};
    std::vector<Page> pages = std::move(lists_[list]);
    if (!std::ranges::is_sorted(pages, {}, &Page::source)) std::ranges::stable_sort(pages, {}, &Page::source);
    return pages;
  }

  void spill() {
    for_pages_in_memory([this](Page& page) {
      sort(page);
      page.size_on_disk = page.rows.size();
      page.offset = file_.append({reinterpret_cast<const char*>(page.rows.data()), page.rows.size() * sizeof(Row)});
      page.rows = std::vector<Row>();
    });
    bytes_in_memory_ = 0;
  }

  template <class Visit>
  void for_pages_in_memory(Visit visit) {
    std::vector<Page*> found;
    for (std::vector<Page>& pages : lists_) {
      for (auto page = pages.rbegin(); page != pages.rend() && !page->rows.empty(); ++page) found.push_back(&*page);
    }
    parallel_for(found.size(), [&](std::size_t index) { visit(*found[index]); });
  }

  // Most traces are nearly in order, so a row is inserted if its place is near. The others are sorted apart and merged
  // in. A row that ties with one of those, and came after it, is as far from its place.
  static void sort(Page& page) {
    std::vector<Row>& rows = page.rows;
    std::vector<Row> far;
    auto kept_end = std::is_sorted_until(rows.begin(), rows.end(), Less{});
    for (auto next = kept_end; next != rows.end(); ++next) {
      const Row row = *next;
      if (kept_end - rows.begin() > near_rows && Less{}(row, kept_end[-near_rows - 1])) {
        far.push_back(row);
        continue;
      }
      auto at = kept_end++;
      for (; at != rows.begin() && Less{}(row, at[-1]); --at) *at = at[-1];
      *at = row;
    }
    std::stable_sort(far.begin(), far.end(), Less{});
    for (auto into = rows.end(); !far.empty(); far.pop_back()) {
      while (kept_end != rows.begin() && Less{}(far.back(), kept_end[-1])) *--into = *--kept_end;
      *--into = far.back();
    }
    page.first = rows.front();
  }

  SpillFile file_;
  std::uint64_t budget_;
  std::uint64_t bytes_in_memory_ = 0;
  std::vector<std::vector<Page>> lists_;
};

// Merges the pages of one list. A page is opened only when its first row is due.
template <class Row, class Less>
class SpillSorter<Row, Less>::Cursor {
 public:
  Cursor(std::vector<Page> pages, const SpillFile& file) : pages_(std::move(pages)), file_(file) {
    waiting_.reserve(pages_.size());
    for (Page& page : pages_) waiting_.push_back({&page.first, nullptr, &page});
    std::ranges::make_heap(waiting_, later);
    switch_page();
  }
  Cursor(const Cursor&) = delete;
  Cursor& operator=(const Cursor&) = delete;

  // Null at the end. Valid until `advance`.
  const Row* current() const { return run_.next; }

  void advance() {
    if (++run_.next == run_.end && !refill()) {
      switch_page();
    } else if (!waiting_.empty() && later(run_, waiting_.front())) {
      waiting_.push_back(run_);
      std::ranges::push_heap(waiting_, later);
      switch_page();
    }
  }

 private:
  struct Run {
    const Row* next = nullptr;
    const Row* end = nullptr;  // null until the page is opened
    Page* page = nullptr;
  };

  static bool later(const Run& one, const Run& other) {
    return one.page > other.page ? !Less{}(*one.next, *other.next) : Less{}(*other.next, *one.next);
  }

  void switch_page() {
    if (waiting_.empty()) {
      run_ = {};
      return;
    }
    std::ranges::pop_heap(waiting_, later);
    run_ = waiting_.back();
    waiting_.pop_back();
    if (run_.end) return;
    if (run_.page->rows.empty()) refill();
    point_at_rows();
  }

  // Reads the page's next slice from disk. False, with the page freed, if there is none.
  bool refill() {
    Page& page = *run_.page;
    if (page.size_on_disk == 0) {
      page.rows = std::vector<Row>();
      return false;
    }
    page.rows.resize(std::min(page.size_on_disk, slice_rows));
    const std::span<char> bytes(reinterpret_cast<char*>(page.rows.data()), page.rows.size() * sizeof(Row));
    file_.read(page.offset, bytes);
    page.offset += bytes.size();
    page.size_on_disk -= page.rows.size();
    point_at_rows();
    return true;
  }

  void point_at_rows() {
    run_.next = run_.page->rows.data();
    run_.end = run_.next + run_.page->rows.size();
  }

  std::vector<Page> pages_;
  const SpillFile& file_;
  std::vector<Run> waiting_;
  Run run_;
};

}  // namespace ranksight
