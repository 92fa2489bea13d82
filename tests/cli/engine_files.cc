#include "tests/cli/engine_files.h"

#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfOutputFile.h>
#include <ImfTiledOutputFile.h>
#include <half.h>
#include <zip.h>
#include <zlib.h>
#include <zstd.h>

#include <list>
#include <stdexcept>

namespace vicinity::test {
namespace {

std::string Words(const std::vector<size_t>& words) { return Raw<uint32_t>(words); }
std::string Text(const std::string& text) { return Words({text.size() + 1}) + text + '\0'; }

std::string Image(size_t size, const std::string& format, std::string data) {
  data.resize(size * size * (format == "RHalf" ? 2 : 4));
  const auto key = [](const std::string& name) { return Words({5}) + Text(name); };
  return Text("Image") + Words({1, 0, 26, 5}) + key("width") + Words({3, size}) + key("height") +
         Words({3, size}) + key("format") + key(format) + key("mipmaps") + Words({2, 0}) + key("data") +
         Words({31, data.size()}) + data;
}

void Require(bool done, const std::string& path) {
  if (!done) throw std::runtime_error("Cannot write " + path);
}

}  // namespace

std::string Save(const std::string& path, const Exr& exr) {
  const Imath::Box2i window({exr.left, exr.top}, {exr.left + exr.width - 1, exr.top + exr.height - 1});
  Imf::Header header(Imath::Box2i({0, 0}, {99, 99}), window);
  Imf::FrameBuffer buffer;
  std::list<std::vector<half>> halves;
  for (const auto& [name, values] : exr.channels) {
    const Imf::PixelType type = exr.half ? Imf::HALF : Imf::FLOAT;
    const void* samples = values.data();
    if (exr.half) samples = halves.emplace_back(values.begin(), values.end()).data();
    header.channels().insert(name, Imf::Channel(type));
    buffer.insert(name, Imf::Slice::Make(type, samples, window));
  }
  if (exr.tiled) {
    header.setTileDescription(Imf::TileDescription(16, 16));
    Imf::TiledOutputFile file(path.c_str(), header);
    file.setFrameBuffer(buffer);
    file.writeTiles(0, file.numXTiles() - 1, 0, file.numYTiles() - 1);
  } else {
    Imf::OutputFile file(path.c_str(), header);
    file.setFrameBuffer(buffer);
    file.writePixels(exr.height);
  }
  return path;
}

std::string GodotPayload(const Terrain3dFile& region) {
  const std::vector<std::string> resources = {
      Image(region.size, region.height_format, region.heights), Image(region.size, "RFloat", region.control),
      Image(region.size, "RGBA8", region.colour),
      Text(region.type) + Words({4, 1, 3, region.size, 2, 24, 2, 0, 3, 24, 2, 1, 4, 24, 2, 2})};
  std::string head = Words({0, 0, 4, 2, 5}) + Text(region.type) + Words({0, 0, 3, 0, 0}) +
                     Words(std::vector<size_t>(11)) + Words({5});
  for (const char* name : {"data", "region_size", "height_map", "control_map", "color_map"})
    head += Text(name);
  head += Words({0, resources.size()});
  const size_t start = head.size() + resources.size() * (Text("local").size() + 8);
  std::string body;
  for (const std::string& resource : resources) {
    head += Text("local") + Words({start + body.size(), 0});
    body += resource;
  }
  return head + body;
}

std::string GodotCompress(const std::string& payload) {
  constexpr size_t kBlock = 4096;
  std::string head = "RSCC" + Words({2, kBlock, payload.size()});
  std::string blocks;
  for (size_t at = 0; at <= payload.size(); at += kBlock) {
    const std::string block = payload.substr(at, kBlock);
    std::string packed(ZSTD_compressBound(kBlock), '\0');
    packed.resize(ZSTD_compress(packed.data(), packed.size(), block.data(), block.size(), 1));
    head += Words({packed.size()});
    blocks += packed;
  }
  return head + blocks + "RSCC";
}

std::string SaveZip(const std::string& path, const std::vector<std::pair<std::string, std::string>>& files) {
  zip_t* archive = zip_open(path.c_str(), ZIP_CREATE | ZIP_TRUNCATE, nullptr);
  Require(archive != nullptr, path);
  for (const auto& [name, content] : files) {
    const int64_t index =
        zip_file_add(archive, name.c_str(), zip_source_buffer(archive, content.data(), content.size(), 0), 0);
    Require(zip_set_file_compression(archive, index, ZIP_CM_DEFLATE, 1) == 0, path);
  }
  Require(zip_close(archive) == 0, path);
  return path;
}

std::string SaveGzip(const std::string& path, const std::string& content) {
  gzFile file = gzopen(path.c_str(), "wb1");
  gzfwrite(content.data(), 1, content.size(), file);
  Require(gzclose(file) == Z_OK, path);
  return path;
}

std::string SrtmTile(int start) {
  std::string tile;
  for (int i = 0; i < 1201 * 1201; ++i) {
    const int height = start + i % 1201 - 2 * (i / 1201);
    tile += {static_cast<char>(height >> 8), static_cast<char>(height)};
  }
  return tile;
}

}  // namespace vicinity::test
