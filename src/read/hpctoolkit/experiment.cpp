#include "read/hpctoolkit/experiment.hpp"

#include <expat.h>
#include <fmt/format.h>

#include <exception>
#include <memory>
#include <new>

#include "base/error.hpp"
#include "base/text.hpp"
#include "read/hpctoolkit/database.hpp"

namespace ranksight::hpctoolkit {
namespace {

// Expat's list: a name, its value, the next name, and null at the end.
class Attributes {
 public:
  explicit Attributes(const char** list) : list_(list) {}

  // Empty if absent.
  std::string_view text(std::string_view name) const {
    for (const char** pair = list_; *pair; pair += 2) {
      if (name == pair[0]) return pair[1];
    }
    return {};
  }

  template <class Integer = std::uint64_t>
  std::optional<Integer> number(std::string_view name) const {
    return parse_integer<Integer>(trimmed(text(name)));
  }

 private:
  const char** list_;
};

// Expat opens no external entity unless it is given a handler for them, and limits how far internal ones expand.
class ExperimentParser {
 public:
  ExperimentParser(const Input& input, CallPaths& paths, Diagnostics& diagnostics)
      : input_(input), paths_(paths), diagnostics_(diagnostics), expat_(XML_ParserCreate(nullptr), XML_ParserFree) {
    if (!expat_) throw std::bad_alloc();
    XML_SetUserData(expat_.get(), this);
    XML_SetElementHandler(expat_.get(), on_start, on_end);
  }

  std::optional<Timer> read() {
    const std::shared_ptr<ByteStream> stream = input_.stream();
    std::vector<char> buffer(std::size_t{1} << 20U);
    for (bool first = true, last = false; !last; first = false) {
      std::string_view text(buffer.data(), stream->read(buffer));
      last = text.size() < buffer.size();
      if (first) text.remove_prefix(std::min(text.find('<'), text.size()));
      if (XML_Parse(expat_.get(), text.data(), static_cast<int>(text.size()), last ? 1 : 0) != XML_STATUS_OK) {
        report_failure();
        break;
      }
    }
    input_.report_damage(*stream, diagnostics_);
    return timer_;
  }

 private:
  // No exception may pass through Expat.
  static void on_start(void* data, const char* element, const char** attributes) {
    auto& self = *static_cast<ExperimentParser*>(data);
    try {
      self.start(element, Attributes(attributes));
    } catch (...) {
      self.failure_ = std::current_exception();
      XML_StopParser(self.expat_.get(), XML_FALSE);
    }
  }

  static void on_end(void* data, const char* /*element*/) {
    auto& self = *static_cast<ExperimentParser*>(data);
    if (!self.failure_) self.open_.pop_back();
  }

  void start(std::string_view element, const Attributes& attributes) {
    open_.push_back(open_.back());
    if (element == "M") return;
    if (element == "PF" || element == "Pr") {
      open_.back() = paths_.call(open_.back(), function_of(attributes, element == "Pr"));
    } else if (element == "Procedure") {
      if (const auto id = attributes.number("i")) procedures_.emplace(*id, paths_.function(attributes.text("n")));
    } else if (element == "File") {
      if (const auto id = attributes.number("i")) files_.emplace(*id, attributes.text("n"));
    } else if (element == "TraceDB") {
      read_timer(attributes);
    } else if (element == "HPCToolkitExperiment" && attributes.text("version").starts_with('4')) {
      refuse_pre_release(input_.name());
    }
    if (const auto id = attributes.number<std::uint32_t>("it")) paths_.bind(*id, open_.back());
  }

  // An inlined frame's line is that of some inlined statement, not of a definition.
  FunctionId function_of(const Attributes& frame, bool inlined) {
    const std::optional<std::uint64_t> id = frame.number("n");
    const auto procedure = id ? procedures_.find(*id) : procedures_.end();
    if (procedure == procedures_.end()) {
      diagnostics_.note(damaged_tree, place("a frame names no procedure"));
      return paths_.function(unknown_function);
    }
    const std::optional<std::uint64_t> file_id = inlined ? std::nullopt : frame.number("f");
    if (const auto file = file_id ? files_.find(*file_id) : files_.end(); file != files_.end()) {
      paths_.locate(procedure->second, file->second, frame.number("l").value_or(0));
    }
    return procedure->second;
  }

  void read_timer(const Attributes& attributes) {
    const std::uint64_t rate = attributes.text("u").empty() ? 1'000'000 : attributes.number("u").value_or(0);
    if (rate == 0) refuse(place("the unit of time, u, is not a positive number"));
    timer_ = {rate, attributes.number("db-min-time").value_or(0), attributes.number("db-max-time").value_or(0)};
  }

  Place place(std::string_view cause) const {
    const std::uint64_t line = XML_GetCurrentLineNumber(expat_.get());
    return {0, line, fmt::format("{}:{}: {}", input_.name(), line, cause)};
  }

  void report_failure() const {
    if (failure_) std::rethrow_exception(failure_);
    const Place where = place(XML_ErrorString(XML_GetErrorCode(expat_.get())));
    if (!timer_) refuse(where);
    diagnostics_.note(damaged_tree, where);
  }

  [[noreturn]] static void refuse(const Place& where) {
    throw Error(fmt::format("{}. This experiment.xml is damaged: copy it again, or run hpcprof again.", where.text));
  }

  const Input& input_;
  CallPaths& paths_;
  Diagnostics& diagnostics_;
  std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> expat_;
  std::exception_ptr failure_;
  std::vector<CallPaths::Frame> open_{CallPaths::Frame::root};  // the innermost frame at each open element
  IntegerMap<FunctionId> procedures_;
  IntegerMap<std::string> files_;
  std::optional<Timer> timer_;
};

}  // namespace

std::optional<Timer> read_experiment(const Input& input, CallPaths& paths, Diagnostics& diagnostics) {
  return ExperimentParser(input, paths, diagnostics).read();
}

}  // namespace ranksight::hpctoolkit
