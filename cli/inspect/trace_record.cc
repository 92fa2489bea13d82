#include <atomic>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <thread>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "cli/daemon_calls.h"
#include "cli/inspect/client_choice.h"
#include "cli/inspect/interrupt.h"
#include "cli/inspect/trace.h"
#include "cli/inspect/trace_lines.h"
#include "cli/output.h"
#include "common/channel.h"
#include "proto/area.h"
#include "proto/status_macros.h"
#include "proto/text.h"
#include "vicinity/v1/trace.grpc.pb.h"

namespace vicinity::cli {
namespace {

using Clock = std::chrono::steady_clock;

constexpr auto kTick = std::chrono::milliseconds(20);

absl::Status CheckReplaceable(const std::string& path) {
  std::error_code error;
  const std::filesystem::path folder = std::filesystem::absolute(path, error).parent_path();
  if (!std::filesystem::is_directory(folder, error))
    return absl::NotFoundError(absl::StrCat("Cannot write ", PlainText(path), ": there is no such folder."));
  if (!std::filesystem::is_regular_file(path, error)) return absl::OkStatus();
  std::string start(16, '\0');
  std::ifstream file(path, std::ios::binary);
  if (file.read(start.data(), std::ssize(start)).gcount() == 0 || absl::StrContains(start, "\"trace\""))
    return absl::OkStatus();
  return absl::AlreadyExistsError(
      absl::StrCat(PlainText(path), " exists, and is not a trace. Choose another name."));
}

absl::StatusOr<uint64_t> AwaitClient(const Globals& globals, const std::string& choice) {
  for (bool told = false; !Interrupted(); told = true) {
    VIC_ASSIGN_OR_RETURN(const v1::GetStatusResponse status, GetStatus(globals));
    absl::StatusOr<uint64_t> client = ChooseClient(status, choice);
    if (!absl::IsNotFound(client.status())) return client;
    if (!told) std::cerr << client.status().message() << " Waiting.\n";
    std::this_thread::sleep_for(kTick);
  }
  return absl::CancelledError("No client came, so nothing was recorded.");
}

// The protocol has only their keys. The names are read when the first is needed.
TraceLines::AreaNamer AreaNamer(const Globals& globals) {
  return [&globals, names = std::optional<std::map<ItemKey, std::string>>()](
             const ItemKey& key) mutable -> std::optional<std::string> {
    if (!names) {
      names.emplace();
      for (const v1::AreaInfo& info : ListAreas(globals, {}).value_or(std::vector<v1::AreaInfo>()))
        (*names)[AreaKey(info.area().name())] = info.area().name();
    }
    const auto found = names->find(key);
    return found != names->end() ? std::optional(found->second) : std::nullopt;
  };
}

// Each record is on disk at once, so a trace that is cut off is whole up to there.
absl::Status Record(const std::string& address, uint64_t client, const RecordOptions& options,
                    TraceLines& lines, double& seconds) {
  std::ofstream file;
  const auto write = [&](const std::string& text) {
    if (text.empty()) return absl::OkStatus();
    if (!file.is_open()) file.open(options.file, std::ios::binary);
    if (file << text << std::flush) return absl::OkStatus();
    return absl::FailedPreconditionError(
        absl::StrCat("Cannot write ", PlainText(options.file), ": ", std::strerror(errno), "."));
  };
  grpc::ClientContext context;
  v1::RecordRequest request;
  request.set_client(client);
  v1::Trace::Stub stub(OpenChannel(address, /*any_size=*/true));
  const auto reader = stub.Record(&context, request);
  v1::RecordResponse record;
  // The clock starts with the first record.
  std::atomic<Clock::time_point> began = Clock::time_point::max();
  const auto elapsed = [&] {
    return std::max(0.0, std::chrono::duration<double>(Clock::now() - began.load()).count());
  };
  const std::jthread stopper([&](const std::stop_token& done) {
    while (!done.stop_requested() && !Interrupted() && elapsed() <= options.seconds)
      std::this_thread::sleep_for(kTick);
    context.TryCancel();
  });
  absl::Status status;
  while (status.ok() && reader->Read(&record)) {
    status = write(lines.Of(record));
    if (!status.ok() || began.load() != Clock::time_point::max()) continue;
    began = Clock::now();
    std::cerr << "Recording client " << client << ". Ctrl-C ends it.\n";
  }
  if (!status.ok()) context.TryCancel();
  const absl::Status end = FromGrpc(reader->Finish());
  seconds = elapsed();
  VIC_RETURN_IF_ERROR(status);
  if (!file.is_open())
    return absl::AbortedError("The client went before it had begun to stream, so nothing was recorded.");
  VIC_RETURN_IF_ERROR(write(lines.End(seconds)));
  if (absl::IsUnavailable(end)) Warn("The daemon went away, and the trace ends there.");
  return absl::IsCancelled(end) || absl::IsUnavailable(end) ? absl::OkStatus() : end;
}

}  // namespace

absl::Status RecordTrace(const Globals& given, const RecordOptions& options) {
  VIC_RETURN_IF_ERROR(CheckReplaceable(options.file));
  VIC_ASSIGN_OR_RETURN(const Globals globals, KeepToDaemon(given));
  CatchInterrupt();
  VIC_ASSIGN_OR_RETURN(const uint64_t client, AwaitClient(globals, options.client));
  TraceLines lines(AreaNamer(globals));
  double seconds = 0;
  VIC_RETURN_IF_ERROR(Record(globals.address, client, options, lines, seconds));
  if (globals.json)
    return Print(
        Json::Object(
            {{"file", options.file}, {"client", client}, {"steps", lines.steps()}, {"seconds", seconds}})
            .Line());
  return Print(absl::StrFormat("Recorded %s over %.1f s in %s.\n", FormatCount(lines.steps(), "step"),
                               seconds, PlainText(options.file)));
}

}  // namespace vicinity::cli
