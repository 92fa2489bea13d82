// Gives mistakes to the compiler that builds the project, and reads what it says.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <sstream>

#include "tests/support/process.h"

namespace vicinity::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

Outcome Compile(const std::string& statement) {
  return RunProgram(
      {"/usr/bin/env", "LC_ALL=C", VICINITY_COMPILER, "-std=c++20", "-fsyntax-only", "-I",
       VICINITY_SOURCE_DIR, "-I", std::string(VICINITY_SOURCE_DIR) + "/sdk/arrays/include", "-x", "c++", "-"},
      "#include \"tests/arrays/parts.h\"\n"
      "using namespace vicinity::test;\n"
      "using namespace vicinity::arrays;\n"
      "void Use(Scene& scene, Handle handle) {\n" +
          statement + "\n}\n");
}

// There is one error, in our words, and a screenful that names `culprit` and the line of the mistake.
void ExpectError(const std::string& statement, const std::string& message, const std::string& culprit) {
  const Outcome outcome = Compile(statement);
  SCOPED_TRACE(outcome.err);
  EXPECT_NE(outcome.status, 0);
  std::vector<std::string> errors;
  int count = 0;
  std::istringstream lines(outcome.err);
  for (std::string line; std::getline(lines, line); ++count) {
    if (line.find("error: ") != std::string::npos) errors.push_back(line);
  }
  EXPECT_THAT(errors, testing::ElementsAre(HasSubstr("vicinity: " + message)));
  EXPECT_THAT(outcome.err, AllOf(HasSubstr(culprit), HasSubstr("<stdin>:5")));
  EXPECT_LE(count, 30);
}

TEST(CompileErrors, CorrectCodeHasNone) {
  const Outcome outcome =
      Compile("scene.add(Ball()); scene.convert<Rock>(handle); scene.for_each(Update, 1);");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.err, "");
}

TEST(CompileErrors, AMissingComponent) {
  ExpectError("Combined<Sprite, Circle> object;", "no earlier component meets this Need", "test::Position");
}

TEST(CompileErrors, ANeedThatOnlyALaterComponentMeets) {
  ExpectError("Combined<Velocity, Position> object;", "no earlier component meets this Need", "Translate");
}

TEST(CompileErrors, AnUnlistedType) {
  ExpectError("scene.add(Position(), Sprite());", "T is not one of the Listed types",
              "Combined<vicinity::test::Position, vicinity::test::Sprite>");
  ExpectError("scene.convert<Combined<Sprite>>(handle);", "T is not one of the Listed types",
              "Combined<vicinity::test::Sprite>");
  ExpectError("scene.array<Sprite>();", "T is not one of the Listed types", "Sprite");
  ExpectError("struct Wings {}; scene.find<Wings>(handle);", "no listed type is or has this Part", "Wings");
}

TEST(CompileErrors, AComponentTwice) {
  ExpectError("Combined<Position, Position> object;", "a combination may have each component only once",
              "Position");
}

TEST(CompileErrors, ATypeListedTwice) {
  ExpectError("TypedArrays<Rock, Rock> twice;", "the arrays may list each type only once", "Circle");
}

TEST(CompileErrors, AFunctionThatWouldVisitNothing) {
  ExpectError("scene.for_each(Update);", "the function is valid for none", "UpdateMember");
  ExpectError("scene.for_each_pair([](Ball&) {});", "the function is valid for no pair", "lambda");
}

TEST(CompileErrors, AConversionGivenAComponentThatItHasNoPlaceFor) {
  ExpectError("Convert<Rock>(Ball(), Sprite());", "a conversion takes only components of the new", "Sprite");
}

}  // namespace
}  // namespace vicinity::test
