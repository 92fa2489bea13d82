#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <random>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "cli/objects/object_reader.h"
#include "proto/status_macros.h"

namespace vicinity::cli {
namespace {

using ::testing::ElementsAre;
using ::testing::ElementsAreArray;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using Cases = std::vector<std::pair<std::string, std::string>>;

struct Content {
  std::vector<v1::Object> objects;
  std::vector<std::string> summaries;
  std::vector<uint64_t> lines;
  std::vector<std::string> warnings;
  std::string error;
};

std::string Summary(const v1::Object& object) {
  const v1::Vec3& at = object.pose().position();
  return absl::StrFormat("%s at %.15g %.15g %.15g r %.15g [%s] needs [%s]", object.id(), at.x(), at.y(),
                         at.z(), object.radius(), object.type(), absl::StrJoin(object.dependencies(), "+"));
}

absl::Status ReadInto(const std::string& path, DecimalMark mark, const std::string& encoding,
                      Content& content) {
  VIC_ASSIGN_OR_RETURN(const auto text, TextReader::Open(path, encoding));
  VIC_ASSIGN_OR_RETURN(const auto reader, ReadObjects(*text, mark));
  while (true) {
    v1::Object object;
    VIC_ASSIGN_OR_RETURN(const std::optional<uint64_t> line, reader->Next(object));
    if (!line) break;
    content.lines.push_back(*line);
    content.summaries.push_back(Summary(object));
    content.objects.push_back(std::move(object));
  }
  content.warnings = reader->Warnings();
  return absl::OkStatus();
}

Content Read(const std::string& bytes, DecimalMark mark = DecimalMark::kUnknown,
             const std::string& encoding = "") {
  const std::string path = absl::StrCat(::testing::TempDir(), "vicinity-objects-", getpid());
  std::ofstream(path, std::ios::binary) << bytes;
  Content content;
  content.error = std::string(ReadInto(path, mark, encoding, content).message());
  std::filesystem::remove(path);
  return content;
}

std::string Utf16(const std::u16string& text, bool big_endian) {
  std::string bytes;
  for (const char16_t unit : u"\uFEFF" + text) {
    bytes += static_cast<char>(big_endian ? unit >> 8 : unit);
    bytes += static_cast<char>(big_endian ? unit : unit >> 8);
  }
  return bytes;
}

void ExpectVillage(const std::vector<std::string>& files) {
  for (const std::string& file : files) {
    const Content content = Read(file);
    EXPECT_EQ(content.error, "") << file;
    EXPECT_THAT(content.summaries, ElementsAre("horse at 1234.5 0 -40 r 0 [] needs []",
                                               "cart at 10 0.25 40 r 2 [hay wain] needs [horse+7]"))
        << file;
  }
}

void ExpectErrors(const Cases& cases) {
  for (const auto& [file, error] : cases)
    EXPECT_THAT(Read(file).error, HasSubstr(error)) << file.substr(0, 200);
}

const std::string kHeader = "id,x,y,z,radius,type,depends_on\n";
const std::string kRows = "horse,1234.5,0,-40,,,\ncart,10,0.25,40,2,hay wain,horse;7\n";
const std::string kCsv = kHeader + kRows;
const std::string kHorse = R"({"id": "horse", "x": 1234.5, "y": 0, "z": -40})";
const std::string kCart =
    R"({"id": "cart", "x": 10, "y": 0.25, "z": 4e1, "radius": 2, "type": "hay wain", "depends_on": ["horse", 7]})";

TEST(ObjectFiles, ReadsAnySeparator) {
  const std::string aligned =
      "# id   x       y    z    radius type       depends_on\n"
      "horse  1234.5  0    -40\n"
      "cart   10      0.25 40   2      \"hay wain\" horse,7\n";
  ExpectVillage({kCsv, absl::StrReplaceAll(kCsv, {{",", "\t"}}), absl::StrReplaceAll(kCsv, {{",", "|"}}),
                 absl::StrReplaceAll(kCsv, {{",", ";"}, {";", ","}}),
                 absl::StrReplaceAll(kCsv, {{",", " , "}}),
                 "sep=:\n" + absl::StrReplaceAll(kCsv, {{",", ":"}}), "\"sep=,\"\n" + kCsv, aligned});
}

TEST(ObjectFiles, ReadsAnyLineEndAndCountsLinesAlike) {
  for (const char* end : {"\n", "\r\n", "\r"}) {
    const std::string csv = "id,note,x,y,z\n\na,\"two\nlines\",1,2,3\n,,,,\n \t\n# remark, \"odd\nb,,4,5,6";
    EXPECT_THAT(Read(absl::StrReplaceAll(csv, {{"\n", end}})).lines, ElementsAre(3, 8));
    EXPECT_THAT(Read(absl::StrCat(end, kHorse, end, "// remark", end, end, kCart, end, end)).lines,
                ElementsAre(2, 5));
  }
}

TEST(ObjectFiles, ReadsHeadersAsPeopleWriteThem) {
  ExpectVillage(
      {"\uFEFF" + kCsv, " ID , X (m),Y [m],\"Z\",Radius,TYPE,Depends On\n" + kRows,
       "Id,Pos X,position.y,pos_z,radius,type,\"Depends\non\"\n" + kRows,
       "#id,x,y,z,radius,type,dependencies,\n" + kRows,
       "type,depends_on,z,y,x,id,radius\n,,-40,0,1234.5,horse\nhay wain,horse;7,40,0.25,10,cart,2\n",
       kHeader + "horse,1234.5,0,-40\n\uFEFF" + kHeader + "cart,10,0.25,40,2,hay wain,horse;7\n\x1A",
       kHeader + absl::StrReplaceAll(kRows, {{"\n", ",\n"}})});
}

TEST(ObjectFiles, WarnsOfWhatItLeavesOut) {
  EXPECT_THAT(Read("# Exported today\n" + kCsv).warnings, IsEmpty());
  const Content content = Read("[Village], 5\" plan\n\n,id,x,y,z,raduis\n0,#1,1,2,3,4\n# 1,b,1,2,3,4\n");
  EXPECT_THAT(content.summaries, ElementsAre("#1 at 1 2 3 r 0 [] needs []"));
  EXPECT_THAT(content.warnings,
              ElementsAre(HasSubstr("above the header on line 3"), HasSubstr("column \"raduis\""),
                          HasSubstr("line 5 as a comment")));
  EXPECT_THAT(Read("id,x,y,z\n#1,1,2,3\n").lines, ElementsAre(2));
  EXPECT_THAT(Read(kCsv + "Total,1244.5,0.25,0\n").warnings,
              ElementsAre(HasSubstr("Line 4: It looks like a row of totals")));
  EXPECT_THAT(Read(R"({"id": "a", "more": {"x": [9, {"id": null}]}, "x": 1, "y": 2, "z": 3})").warnings,
              ElementsAre(HasSubstr("key \"more\"")));
}

TEST(ObjectFiles, ReadsListsAndQuotes) {
  for (const char* list : {"horse|7", "\"horse, 7\"", "\"horse\n7\"", R"("[""horse"", 7]")",
                           "\"['horse', '7']\"", " horse ; 7;"}) {
    ExpectVillage({absl::StrReplaceAll(kCsv, {{"horse;7", list}})});
  }
  EXPECT_THAT(Read("id;x;y;z;type;depends_on\n\"a;\"\"b\"\"\";1;2;3;5\" pipe;[\"c,d\", \"e f\"]\n").summaries,
              ElementsAre("a;\"b\" at 1 2 3 r 0 [5\" pipe] needs [c,d+e f]"));
}

TEST(ObjectFiles, ReadsNumbersAsSpreadsheetsWriteThem) {
  const std::vector<std::pair<std::string, double>> cases = {
      {"1234,5", 1234.5},       {"1.234,5", 1234.5},
      {"1,234.5", 1234.5},      {"1 234,5", 1234.5},
      {"1\u00A0234", 1234},     {"1'234.5", 1234.5},
      {"1,234,567", 1234567},   {"1.234.567", 1234567},
      {"0,125", 0.125},         {"1234,567", 1234.567},
      {"\u22121,5E+03", -1500}, {"+.5", 0.5},
      {"12.5 m", 12.5},         {"007", 7},
      {"1.234", 1.234},         {"0.1234567890123456", 0.1234567890123456}};
  for (const auto& [cell, value] : cases) {
    const Content content = Read("id\tx\ty\tz\na\t" + cell + "\t0\t0\n");
    ASSERT_EQ(content.error, "") << cell;
    EXPECT_EQ(content.objects.at(0).pose().position().x(), value) << cell;
  }
  for (const char* cell :
       {"nan", "inf", "1e999", "0x10", "12 ft", "12 mm", "1 2", "1,2,3", "--1", "-", ".", "N/A", "(4)"}) {
    EXPECT_THAT(Read(absl::StrCat("id;x;y;z\na;", cell, ";0;0\n")).error,
                HasSubstr(absl::StrCat("Line 2: x is \"", cell, "\", which is not a finite number")));
  }
}

TEST(ObjectFiles, TakesTheDecimalMarkFromTheFileOrAsks) {
  const std::string start = "id;x;y;z\na;1,234;2.500;0\n";
  const std::string comma = "a at 1.234 2500 0 r 0 [] needs []";
  const std::string point = "a at 1234 2.5 0 r 0 [] needs []";
  EXPECT_EQ(Read(start + "b;0,5;0;0\n").summaries.at(0), comma);
  EXPECT_EQ(Read(start + "b;0.5;0;0\n").summaries.at(0), point);
  EXPECT_EQ(Read(start, DecimalMark::kComma).summaries.at(0), comma);
  EXPECT_EQ(Read(start, DecimalMark::kPoint).summaries.at(0), point);
  EXPECT_THAT(Read(start).error,
              HasSubstr("Line 2: x is \"1,234\", whose comma may mark decimals or thousands"));
  EXPECT_THAT(Read(start + "b;0,5;0;0\nc;0;0.5;0\n").error,
              HasSubstr("Line 4: y is \"0.5\", but line 3's \"0,5\""));
  EXPECT_THAT(Read(kCsv, DecimalMark::kComma).error, HasSubstr("was given as a comma"));
  EXPECT_THAT(Read("id;x;y;z\na;1.234;0;0\n").warnings, ElementsAre(HasSubstr("line 2's \"1.234\"")));
  EXPECT_THAT(Read("id,x,y,z\na,1.234,0,0\n").warnings, IsEmpty());

  // Beyond where it looks ahead, a number that contradicts its assumption is an error.
  std::string far = "id;x;y;z\n";
  for (int i = 0; i < 20'000; ++i) absl::StrAppend(&far, std::string(60, 'a'), i, ";1.234;0;0\n");
  EXPECT_THAT(Read(far + "b;0,5;0;0\n").error, HasSubstr("Line 20002: x is \"0,5\", but line 2's \"1.234\""));
}

TEST(ObjectFiles, ReadsJsonInLinesOrInAnArray) {
  const std::string spread = absl::StrReplaceAll(kCart, {{", ", ",\n  "}});
  ExpectVillage({kHorse + "\n" + kCart + "\n", "\uFEFF" + kHorse + ",\r\n\uFEFF" + kCart + ",",
                 kHorse + kCart, "[" + kHorse + "," + kCart + "]",
                 "# remark\n[\n" + kHorse + ",\n" + spread + "\n]\n",
                 R"({"ID": "horse", "Position": [1234.5, 0, -40], "radius": null, "depends_on": []})" + kCart,
                 kHorse + R"({"id": "c\u0061rt", "x": "10", "y": "0,25", "z": 40, "radius": 2.0,
                              "type": "hay wain", "dependsOn": ["horse", 7.0]})"});
  EXPECT_THAT(Read(R"({"id": 18446744073709551617, "x": 1, "y": 2, "z": 3, "depends_on": "a;b"})").summaries,
              ElementsAre("18446744073709551617 at 1 2 3 r 0 [] needs [a;b]"));
}

TEST(ObjectFiles, ReadsTheFurtherFieldsInBothFormats) {
  for (const char* file :
       {"id,x,y,z,qx,qy,qz,qw,half_x,half_y,half_z,tags,persistent\na,0,0,0,1,2,3,4,5,6,7,red;big,\" "
        "hp=3\n\"\n",
        R"({"id": "a", "position": [0, 0, 0], "orientation": [1, 2, 3, 4], "half_extents": [5, 6, 7],
            "tags": ["red", "big"], "persistent": " hp=3\n"})"}) {
    const v1::Object object = Read(file).objects.at(0);
    const v1::Quaternion& turn = object.pose().orientation();
    const v1::Vec3& half = object.half_extents();
    EXPECT_THAT((std::vector<double>{turn.x(), turn.y(), turn.z(), turn.w(), half.x(), half.y(), half.z()}),
                ElementsAre(1, 2, 3, 4, 5, 6, 7));
    EXPECT_THAT(object.tags(), ElementsAre("red", "big"));
    EXPECT_EQ(object.persistent(), " hp=3\n");
  }
}

TEST(ObjectFiles, DecodesTextAcrossItsBuffers) {
  std::string narrow = "id,x,y,z\r\n";
  std::u16string wide = u"id,x,y,z\r\n";
  std::vector<std::string> expected;
  std::mt19937 random(1);
  for (int i = 0; i < 30'000; ++i) {
    const std::string number = absl::StrCat(random() >> random() % 32);
    narrow += "\U0001F40E\u99AC\u00E9" + number + ",1,2,3\r\n";
    wide += u"\U0001F40E\u99AC\u00E9" + std::u16string(number.begin(), number.end()) + u",1,2,3\r\n";
    expected.push_back("\U0001F40E\u99AC\u00E9" + number + " at 1 2 3 r 0 [] needs []");
  }
  for (const std::string& file : {narrow, Utf16(wide, false), Utf16(wide, true)}) {
    const Content content = Read(file);
    EXPECT_THAT(content.summaries, ElementsAreArray(expected));
    EXPECT_EQ(content.lines.at(29'999), 30'001);
  }
  EXPECT_THAT(Read(narrow + "caf\xE9,1,2,3\n").error, HasSubstr("Line 30002: This is not UTF-8"));
  EXPECT_THAT(Read(Utf16(wide, false) + "a").error, HasSubstr("Line 30002: This is not UTF-16"));
  EXPECT_EQ(Read("id,x,y,z\ncaf\xE9\x80,1,2,3", DecimalMark::kUnknown, "windows-1252").objects.at(0).id(),
            "caf\u00E9\u20AC");
  EXPECT_THAT(Read(kCsv, DecimalMark::kUnknown, "runes").error, HasSubstr("no encoding \"runes\""));
}

TEST(ObjectFiles, NamesTheLineOfAMistakeInATable) {
  ExpectErrors({{"", "no objects"},
                {"a,1,2,3\nb,4,5,6\n", "Line 1: \"a,1,2,3\" is neither a JSON object nor a header"},
                {"Village\nid;x;z\na;1;2\n", "Line 2: The header \"id;x;z\" has no column y"},
                {"id,x,y,z,X\n", "Line 1: Two columns are x"},
                {kCsv + "a,1,2\n", "Line 4: z is missing"},
                {kCsv + ",1,2,3\n", "Line 4: id is missing"},
                {kCsv + "a,1,,3\n", "Line 4: y is missing"},
                {kCsv + "a,1,2,3,-1\n", "Line 4: The object \"a\" is refused: its radius"},
                {kCsv + "a,1e11,2,3\n", "Line 4: The object \"a\" is refused: its position"},
                {kCsv + std::string(256, 'a') + ",1,2,3\n", "Line 4: An object's id has 256 bytes"},
                {kCsv + "\"a\nb\",1,2,3\n", "Line 4: An object's id has a control character"},
                {kCsv + "a,1,2,3,,,b,c\n", "Line 4: The row has 8 cells"},
                {kCsv + "a,1,5,2,3,,,\n", "Line 4: The row has 8 cells"},
                {kHeader + "a,1,5,2,3,,,\n" + kRows, "Line 2: The row has 8 cells"},
                {"id,x,y,z,\na,1,5,2,3\n", "Line 2: The row has 5 cells"},
                {kCsv + "a,1,2,3,,\"open\nb,1,2,3\n", "Line 4: A cell opens a quote"},
                {"id,x,y,z,note\na,1,2,3,\"open\nb,1,2,3,\"shut\"\n", "Line 2: A cell opens a quote"},
                {kCsv + "\"a\"b,1,2,3\n", "Line 4: A quoted cell goes on"},
                {kCsv + "a,1,2,3,,,['b]\n", "Line 4: depends_on is"},
                {"id,x,y,z\na,?,2,3\nb,1,2,\"3\n", "Line 2: x is \"?\""},
                {"id,x,y,z,qx,qy,qz\na,1,2,3,0,90,0\n", "Line 2: An orientation is a quaternion"},
                {kCsv + std::string(kMaxRecordBytes + 1, 'a'), "Line 4: It is longer than 4"},
                {kCsv + std::string("a\0,1,2,3", 8), "Line 4: It has a zero byte"},
                {"PK\x03\x04", "workbook"},
                {"\x1F\x8B", "compressed"}});
}

TEST(ObjectFiles, NamesTheLineOfAMistakeInJson) {
  const auto second = [](const std::string& line) { return kHorse + "\n" + line + "\n" + kCart + "\n"; };
  ExpectErrors({{second(R"({"id": "a", "x": 1, "y": 2, "z": 3)"), "Line 2: This is not valid JSON: "},
                {second(R"({"id": "a", "x": NaN})"), "Line 2: This is not valid JSON: "},
                {second(R"({"id": "a", "x": 1e999})"), "Line 2: This is not valid JSON: number overflow"},
                {second("{\n\"id\": \"a\",\n\"x\": 1,\n}"), "Line 2: This is not valid JSON by line 5"},
                {second(R"({"id": "a", "x": 1, "y": null, "z": 3})"), "Line 2: y is missing"},
                {second(R"({"id": "a", "x": 1, "X": 2})"), "Line 2: \"X\" is given twice"},
                {second(R"({"x": 1, "position": [1, 2, 3]})"), "Line 2: \"position\" is given twice"},
                {second(R"({"x": true})"), "Line 2: \"x\" takes a number, not true"},
                {second(R"({"x": "east"})"), "Line 2: x is \"east\""},
                {second(R"({"id": ["a"]})"), "Line 2: \"id\" takes a string, not an array"},
                {second(R"({"depends_on": [{"id": "a"}]})"), "takes an array of strings, not an object"},
                {second(R"({"position": [1, 2]})"), "takes an array of 3 numbers, not one of 2"},
                {second(R"({"position": [1, 2, 3, 4]})"), "takes an array of 3 numbers, not a longer one"},
                {second("a,1,2,3"), "Line 2: \"a,1,2,3\" is not an object"},
                {second("{\"id\": \"caf\xE9\"}"), "Line 2: This is not UTF-8"},
                {second("{\"more\": " + std::string(kMaxRecordBytes, '[')), "Line 2: It is longer than 4"},
                {"\n[" + kHorse + ",\n", "Line 2: The array that begins here does not end"}});
}

}  // namespace
}  // namespace vicinity::cli
