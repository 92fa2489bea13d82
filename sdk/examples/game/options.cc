#include "options.h"

#include <getopt.h>

#include <cmath>
#include <cstdlib>
#include <sstream>
#include <vector>

namespace game {

const char kUsage[] = R"(Flies or walks through a Vicinity world. In the window, H lists the keys.

Usage: vicinity_game WORLD [OPTION...]

  --at X,Y,Z          Where to start. Default: at the object "start", else above the terrain.
  --look X,Y,Z        The point to look at.
  --size WxH          Of the window or the pictures. Default 1280x720.
  --headless          Draw without a window or a display.
  --picture FILE.png  Headless: once all has loaded, save a picture. Else: where the key P saves it.
  --path FILE         Follow the waypoints and actions in this file, or with - on standard input.
  --speed M           Metres a second in flight. Default 60.
  --frames FOLDER     Save every frame of the path there.
  --distance N        Regions in full detail on each side. Default 4.
  --lod-scale S       Multiplies the distances of models' LODs, from 0 to 8. Default 1.
  --sea HEIGHT        Draw water at this height.
  --sun BEARING,UP    In degrees, clockwise from -Z and above the horizon. Default 235,32.
  --no-shadows        For a slow machine.
  --overlay NAME      Keep what is dug and felled in this overlay. Default: forget it at the end.
  --json              At the end, print figures as one object.
  -h, --help

Example:
  vicinity_game island --headless --at 900,420,2600 --look 2048,150,2048 --picture island.png
)";

namespace {

struct Argument {
  std::string name;
  std::string text;

  [[noreturn]] void Refuse(const std::string& wanted) const {
    throw UsageError("--" + name + " takes " + wanted + ", not \"" + text + "\".");
  }

  std::vector<double> Numbers(size_t count, char separator, double least, double most,
                              const std::string& wanted) const {
    std::vector<double> numbers;
    std::istringstream parts(text + separator);
    for (std::string part; std::getline(parts, part, separator);) {
      const std::optional<double> number = ParseNumber(part);
      if (!number || *number < least || *number > most) Refuse(wanted);
      numbers.push_back(*number);
    }
    if (numbers.size() != count) Refuse(wanted);
    return numbers;
  }
  std::vector<double> Counts(size_t count, double least, double most, const std::string& wanted) const {
    if (text.find_first_not_of("0123456789x") != std::string::npos) Refuse(wanted);
    return Numbers(count, 'x', least, most, wanted);
  }
  double Number(double least, double most, const std::string& wanted) const {
    return Numbers(1, ',', least, most, wanted)[0];
  }
  glm::dvec3 Point() const {
    const std::vector<double> xyz = Numbers(3, ',', -1e10, 1e10, "X,Y,Z in metres");
    return {xyz[0], xyz[1], xyz[2]};
  }
};

void Set(const Argument& argument, Options& options) {
  const std::string& name = argument.name;
  if (name == "help") options.help = true;
  if (name == "headless") options.headless = true;
  if (name == "json") options.json = true;
  if (name == "no-shadows") options.shadows = false;
  if (name == "at") options.at = argument.Point();
  if (name == "look") options.look = argument.Point();
  if (name == "picture") options.picture = argument.text;
  if (name == "path") options.path = argument.text;
  if (name == "frames") options.frames = argument.text;
  if (name == "overlay") options.overlay = argument.text;
  if (name == "speed") options.speed = argument.Number(0.01, 1e7, "metres a second, above 0");
  if (name == "lod-scale") options.lod_scale = argument.Number(0, 8, "a number from 0 to 8");
  if (name == "sea") options.sea = argument.Number(-1e7, 1e7, "a height in metres");
  if (name == "distance")
    options.distance = static_cast<uint32_t>(argument.Counts(1, 0, 64, "a whole number from 0 to 64")[0]);
  if (name == "size") {
    const std::vector<double> sides = argument.Counts(2, 16, 8192, "WxH, each from 16 to 8192");
    options.size = {sides[0], sides[1]};
  }
  if (name == "sun") {
    const std::string wanted = "BEARING,UP in degrees, with UP from 1 to 89";
    const std::vector<double> angles = argument.Numbers(2, ',', -360, 360, wanted);
    if (angles[1] < 1 || angles[1] > 89) argument.Refuse(wanted);
    options.sun = {angles[0], angles[1]};
  }
}

}  // namespace

std::optional<double> ParseNumber(const std::string& text) {
  char* end = nullptr;
  const double number = std::strtod(text.c_str(), &end);
  if (text.empty() || *end != '\0' || !std::isfinite(number)) return std::nullopt;
  return number;
}

Options ParseOptions(int argc, char** argv) {
  std::vector<option> known;
  for (const char* name : {"help", "headless", "json", "no-shadows"})
    known.push_back({name, no_argument, nullptr, 0});
  for (const char* name : {"at", "look", "size", "picture", "path", "speed", "frames", "distance",
                           "lod-scale", "sea", "sun", "overlay"})
    known.push_back({name, required_argument, nullptr, 0});
  known.emplace_back();

  Options options;
  for (int index = 0, found = 0; (found = getopt_long(argc, argv, ":h", known.data(), &index)) != -1;) {
    if (found == ':') throw UsageError(std::string(argv[optind - 1]) + " needs a value.");
    if (found == '?') {
      const std::string given = optopt != 0 ? std::string{'-', static_cast<char>(optopt)} : argv[optind - 1];
      throw UsageError("There is no option " + given + ".");
    }
    Set({found == 'h' ? "help" : known[index].name, optarg == nullptr ? "" : optarg}, options);
  }
  if (options.help) return options;
  if (argc - optind != 1) throw UsageError("Name one world: the folder that `vicinity -w` was given.");
  options.world = argv[optind];
  if (!options.frames.empty() && options.path.empty()) throw UsageError("--frames needs a --path to follow.");
  return options;
}

}  // namespace game
