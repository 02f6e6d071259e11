// The colours of the terminal's pictures, the PNG, the written pages and the viewer.
#pragma once

#include <array>
#include <cstdint>
#include <string>

namespace ranksight {

using Rgb = std::uint32_t;  // 0xRRGGBB

namespace palette {

// Functions have cool colours for work and warm ones for communication, which few kinds of colour blindness confuse.
// Neighbours differ in lightness too. All are among a terminal's 256 colours.
constexpr auto work = std::to_array<Rgb>({0x005FAF, 0x5FAFFF, 0x00875F, 0x87D7AF, 0x5F5FD7, 0x00AFAF, 0xAFAFFF,
                                          0x5FAF00, 0x00005F, 0xAFD7FF, 0x005F5F, 0xAFD75F});
constexpr auto cooperation =
    std::to_array<Rgb>({0xFFAF00, 0xD75F00, 0xFFD787, 0xAF0000, 0xFF875F, 0x875F00, 0xD7D700, 0x5F0000});
constexpr auto other = std::to_array<Rgb>({0xAF5FAF, 0xFFAFD7, 0x5F005F});
constexpr Rgb unnamed = 0x878787;  // the functions that a legend has no room for

constexpr Rgb gap = 0x87AFD7;  // the work between recorded calls

// Viridis, from dark to light.
constexpr auto heat = std::to_array<Rgb>(
    {0x440154, 0x482878, 0x3E4989, 0x31688E, 0x26828E, 0x1F9E89, 0x35B779, 0x6ECE58, 0xB5DE2B, 0xFDE725});

// Terminals and pictures have the light one.
struct Themed {
  Rgb light;
  Rgb dark;
};

constexpr Themed paper = {0xFFFFFF, 0x14181D};
constexpr Themed ink = {0x1B222B, 0xE4E9EE};
constexpr Themed idle = {0xEEEEEE, 0x222932};   // a cell of a timeline in which nothing runs
constexpr Themed blank = {0xDDDDDD, 0xA9B3BE};  // a cell of a heat map that has no amount
constexpr Themed mark = {0xFF00FF, 0xFF4FD8};

struct Variable {
  const char* name;
  Themed colour;
};

// What style sheets and scripts know as --NAME.
constexpr auto variables = std::to_array<Variable>({
    {"paper", paper},
    {"ink", ink},
    {"idle", idle},
    {"blank", blank},
    {"mark", mark},
    {"panel", {0xF4F6F8, 0x1E242B}},
    {"line", {0xD5DBE2, 0x3A4450}},
    {"faint", {0x5A6673, 0x9AA7B4}},
    {"accent", {0x005FAF, 0x79B8F3}},
    {"good", {0x1A7F4B, 0x4CC38A}},
    {"fair", {0xC77700, 0xF0B13C}},
    {"poor", {0xC62F2F, 0xF26D6D}},
    {"work", {work[0], work[1]}},
    {"cooperation", {cooperation[0], cooperation[0]}},
    {"other", {other[0], other[0]}},
    {"gap", {gap, 0x4F7399}},
    {"rest", {0xA9B3BE, 0x66727F}},
    // The ledger's causes, after Okabe and Ito's colours for colour-blind readers.
    {"useful", {0x0072B2, 0x3D95CE}},
    {"imbalance", {0xD55E00, 0xE8761F}},
    {"serialisation", {0xF0E442, 0xF0E442}},
    {"transfer", {0x56B4E9, 0x9AD4F5}},
    {"io", {0xCC79A7, 0xCC79A7}},
    {"threads", {0x009E73, 0x009E73}},
    {"starved", {0x332288, 0x8D7FE0}},
    {"input", {0x882255, 0xB5407B}},
    {"launch", {0xE69F00, 0xF5B82E}},
    {"start_up", {0xCDD3DA, 0x49535E}},
    {"tracing", {0xA9B3BE, 0x66727F}},
    {"unexplained", {0x444B53, 0xD5DBE2}},
    {"counter", {work[4], work[4]}},
    {"path", {0xD1001F, 0xD1001F}},
    {"on-light", {ink.light, ink.light}},  // letters and lines over a function's colour
    {"on-dark", {paper.light, paper.light}},
});

// "#005faf"
std::string css_colour(Rgb colour);

// CSS that sets the variables. The theme is the root element's data-theme, or else the browser's.
std::string theme_style();

}  // namespace palette
}  // namespace ranksight
