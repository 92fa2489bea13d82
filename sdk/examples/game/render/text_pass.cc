#include "render/text_pass.h"

#include <stb_easy_font.h>

#include <algorithm>
#include <glm/glm.hpp>
#include <span>
#include <sstream>
#include <vector>

namespace game {
namespace {

// As stb_easy_font writes them, four to a rectangle.
struct Vertex {
  glm::vec3 position;
  glm::u8vec4 colour;
};

constexpr float kLineHeight = 11;
constexpr float kMargin = 4;
constexpr float kSecondColumn = 80;

void AddRectangle(glm::vec2 from, glm::vec2 to, glm::u8vec4 colour, std::vector<Vertex>& corners) {
  for (const glm::vec2 corner : {from, glm::vec2(to.x, from.y), to, glm::vec2(from.x, to.y)})
    corners.push_back({{corner, 0}, colour});
}

// Returns where the text ends.
float AddText(glm::vec2 at, std::string text, std::vector<Vertex>& corners) {
  // The font has only ASCII, and reads out of bounds for anything else.
  std::ranges::replace_if(text, [](unsigned char letter) { return letter < ' ' || letter > '~'; }, '?');
  const size_t before = corners.size();
  corners.resize(before + 64 * text.size());
  const int count = stb_easy_font_print(at.x, at.y, text.data(), nullptr, corners.data() + before,
                                        static_cast<int>((corners.size() - before) * sizeof(Vertex)));
  corners.resize(before + 4 * static_cast<size_t>(count));
  return at.x + static_cast<float>(stb_easy_font_width(text.data()));
}

float HeightOf(const std::string& text) {
  return static_cast<float>(std::ranges::count(text, '\n')) * kLineHeight + kMargin;
}

void AddPanel(float top, const std::string& text, std::vector<Vertex>& corners) {
  if (text.empty()) return;
  std::vector<Vertex> letters;
  glm::vec2 at(2 * kMargin, top + kMargin);
  float right = 0;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line); at.y += kLineHeight) {
    const size_t tab = line.find('\t');
    right = std::max(right, AddText(at, line.substr(0, tab), letters));
    if (tab != std::string::npos)
      right = std::max(right, AddText(at + glm::vec2(kSecondColumn, 0), line.substr(tab + 1), letters));
  }
  AddRectangle({kMargin, top}, {right + kMargin, at.y}, {10, 16, 24, 150}, corners);
  corners.insert(corners.end(), letters.begin(), letters.end());
}

}  // namespace

TextPass::TextPass() {
  glBindVertexArray(layout_.id());
  glBindBuffer(GL_ARRAY_BUFFER, vertices_.id());
  glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, sizeof(Vertex), Offset(offsetof(Vertex, position)));
  glVertexAttribPointer(1, 4, GL_UNSIGNED_BYTE, GL_TRUE, sizeof(Vertex), Offset(offsetof(Vertex, colour)));
  glEnableVertexAttribArray(0);
  glEnableVertexAttribArray(1);
}

void TextPass::Draw(glm::ivec2 size, const std::string& top, const std::string& bottom) const {
  const int pixels_per_unit = 1 + size.y / 700;
  const glm::vec2 units = glm::vec2(size) / static_cast<float>(pixels_per_unit);
  const glm::vec2 middle = glm::floor(units / 2.0F);
  std::vector<Vertex> corners;
  for (const glm::vec2 arm : {glm::vec2(3, 0), glm::vec2(0, 3)})
    AddRectangle(middle - arm, middle + arm + 1.0F, {255, 255, 255, 200}, corners);
  AddPanel(kMargin, top, corners);
  AddPanel(std::floor(units.y) - kMargin - HeightOf(bottom), bottom, corners);

  std::vector<Vertex> triangles;
  for (size_t first = 0; first < corners.size(); first += 4) {
    for (const size_t corner : {0, 1, 2, 0, 2, 3}) triangles.push_back(corners[first + corner]);
  }
  program_.Use();
  glUniform2f(program_.Uniform("screen_units"), units.x, units.y);
  glBindVertexArray(layout_.id());
  glBindBuffer(GL_ARRAY_BUFFER, vertices_.id());
  glBufferData(GL_ARRAY_BUFFER, std::span(triangles).size_bytes(), triangles.data(), GL_STREAM_DRAW);
  glDisable(GL_CULL_FACE);
  glEnable(GL_BLEND);
  glDrawArrays(GL_TRIANGLES, 0, triangles.size());
  glDisable(GL_BLEND);
}

}  // namespace game
