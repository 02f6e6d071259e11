// A call that only fills or drains its stream's buffer is the program's own work. One that reaches the file is
// recorded, with the bytes that do.
#include <cstdarg>
#include <cstdio>
#include <cstring>

#include "probe/watch/file_call.hpp"
#include "probe/watch/real.hpp"

// NOLINTBEGIN(bugprone-macro-parentheses, readability-identifier-naming): lists of parameters, and the library's names
namespace ranksight::probe {
namespace {

std::int64_t unwritten(const FILE* stream) { return stream ? stream->_IO_write_ptr - stream->_IO_write_base : 0; }
std::int64_t unread(const FILE* stream) { return stream ? stream->_IO_read_end - stream->_IO_read_ptr : 0; }

void end_if_moved(FileCall& call, const FILE* stream, std::int64_t bytes) {
  if (stream && bytes > 0) call.end(stream->_fileno, static_cast<std::uint64_t>(bytes));
}

}  // namespace

// `given` and `taken` are the program's bytes, and may use `result`.
#define WRITE_WRAPPER(type, symbol, name, parameters, arguments, given)                        \
  RANKSIGHT_WRAPPER(type, symbol, parameters) {                                                \
    FileCall call(name);                                                                       \
    const std::int64_t before = unwritten(stream);                                             \
    const type result = (*real_##symbol)arguments;                                             \
    end_if_moved(call, stream, before + static_cast<std::int64_t>(given) - unwritten(stream)); \
    return result;                                                                             \
  }

#define READ_WRAPPER(type, symbol, name, parameters, arguments, taken)                      \
  RANKSIGHT_WRAPPER(type, symbol, parameters) {                                             \
    FileCall call(name);                                                                    \
    const std::int64_t before = unread(stream);                                             \
    type result = (*real_##symbol)arguments;                                                \
    end_if_moved(call, stream, unread(stream) + static_cast<std::int64_t>(taken) - before); \
    return result;                                                                          \
  }

#define BLOCK_WRAPPERS(suffix)                                                                                 \
  WRITE_WRAPPER(size_t, fwrite##suffix, "fwrite", (const void* data, size_t size, size_t count, FILE* stream), \
                (data, size, count, stream), result* size)                                                     \
  WRITE_WRAPPER(int, fputs##suffix, "fputs", (const char* text, FILE* stream), (text, stream),                 \
                result < 0 ? 0 : std::strlen(text))                                                            \
  WRITE_WRAPPER(int, fflush##suffix, "fflush", (FILE * stream), (stream), 0)                                   \
  READ_WRAPPER(size_t, fread##suffix, "fread", (void* data, size_t size, size_t count, FILE* stream),          \
               (data, size, count, stream), result* size)                                                      \
  READ_WRAPPER(char*, fgets##suffix, "fgets", (char* text, int room, FILE* stream), (text, room, stream),      \
               result ? std::strlen(text) : 0)

BLOCK_WRAPPERS()
BLOCK_WRAPPERS(_unlocked)
WRITE_WRAPPER(int, fputc, "fputc", (int byte, FILE* stream), (byte, stream), result == EOF ? 0 : 1)
READ_WRAPPER(size_t, __fread_chk, "fread", (void* data, size_t room, size_t size, size_t count, FILE* stream),
             (data, room, size, count, stream), result* size)
READ_WRAPPER(char*, __fgets_chk, "fgets", (char* text, size_t size, int room, FILE* stream), (text, size, room, stream),
             result ? std::strlen(text) : 0)
WRITE_WRAPPER(int, putc, "fputc", (int byte, FILE* stream), (byte, stream), result == EOF ? 0 : 1)

#define DELIMITED_WRAPPER(symbol)                                                              \
  READ_WRAPPER(ssize_t, symbol, "getline", (char** line, size_t* room, int end, FILE* stream), \
               (line, room, end, stream), std::max<ssize_t>(result, 0))

DELIMITED_WRAPPER(getdelim)
DELIMITED_WRAPPER(__getdelim)
READ_WRAPPER(ssize_t, getline, "getline", (char** line, size_t* room, FILE* stream), (line, room, stream),
             std::max<ssize_t>(result, 0))
WRITE_WRAPPER(int, vfprintf, "fprintf", (FILE * stream, const char* format, va_list values), (stream, format, values),
              std::max(result, 0))
WRITE_WRAPPER(int, __vfprintf_chk, "fprintf", (FILE * stream, int level, const char* format, va_list values),
              (stream, level, format, values), std::max(result, 0))

#define PRINT_WRAPPER(symbol, parameters, with_list, arguments)                 \
  RANKSIGHT_WRAPPER(int, symbol, parameters) {                                  \
    FileCall call("fprintf");                                                   \
    const std::int64_t before = unwritten(stream);                              \
    va_list values;                                                             \
    va_start(values, format);                                                   \
    const int size = (*real_##with_list)arguments;                              \
    va_end(values);                                                             \
    end_if_moved(call, stream, before + std::max(size, 0) - unwritten(stream)); \
    return size;                                                                \
  }

PRINT_WRAPPER(fprintf, (FILE * stream, const char* format, ...), vfprintf, (stream, format, values))
PRINT_WRAPPER(__fprintf_chk, (FILE * stream, int level, const char* format, ...), __vfprintf_chk,
              (stream, level, format, values))

#define STREAM_WRAPPER(symbol)                                             \
  RANKSIGHT_WRAPPER(FILE*, symbol, (const char* path, const char* mode)) { \
    FileCall call("fopen");                                                \
    FILE* const stream = (*real_##symbol)(path, mode);                     \
    if (stream) call.opened(stream->_fileno);                              \
    return stream;                                                         \
  }

STREAM_WRAPPER(fopen)
STREAM_WRAPPER(fopen64)

RANKSIGHT_WRAPPER(int, fclose, (FILE * stream)) {
  FileCall call("fclose");
  const int file = stream ? stream->_fileno : -1;
  const std::int64_t left = unwritten(stream);
  call.closes(file);
  const int result = (*real_fclose)(stream);
  call.end(file, left > 0 ? std::optional(static_cast<std::uint64_t>(left)) : std::nullopt);
  return result;
}

}  // namespace ranksight::probe
// NOLINTEND(bugprone-macro-parentheses, readability-identifier-naming)
