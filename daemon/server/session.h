#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "daemon/server/commands.h"
#include "daemon/server/prefetcher.h"
#include "daemon/server/response_writer.h"
#include "daemon/server/world_source.h"
#include "daemon/world/world.h"
#include "vicinity/v1/inspect.pb.h"
#include "vicinity/v1/stream.pb.h"

namespace vicinity {

class Recorder;

// One client's side of the protocol in stream.proto, without the transport. Loop thread only.
class Session {
 public:
  // `on_work` runs when NextResponse() may have something new for a reason other than a call to this object.
  Session(const Services& services, std::function<void()> on_work);

  // Not while opening(). After an error, end the call with it.
  absl::Status Receive(const v1::StreamRequest& request);
  // Whether there may be something new to send.
  bool ViewChanged(const ViewChange& change);
  // Not OK if the call must end for a reason that came up between requests.
  const absl::Status& failure() const { return failure_; }
  // Empty if there is nothing to send now.
  std::vector<Payload> NextResponse();

  // It is opening an overlay, after which `on_work` runs.
  bool opening() const { return opening_ != nullptr; }
  // Whether `on_work` will run again without anything more from the client.
  bool busy() const { return source_ != nullptr && source_->busy(); }
  // The cache size that the client asks for.
  uint64_t ram_bytes() const { return ram_bytes_; }
  v1::ClientStatus Status() const;

  // ---- For inspection

  // Safe to print.
  std::string name() const;
  // Null until the client streams. From then on, the next two have values.
  WorldSource* source() const { return source_.get(); }
  const std::shared_ptr<const View>& view() const { return view_; }
  AssetFilter filter() const { return ReadFilter(*hello_); }
  Recorder& recorder() const { return *recorder_; }

 private:
  // Forgets the client's state, and then opens the overlay on a worker.
  absl::Status Open(const std::string& overlay);

  // Takes the overlay's latest view, if there is an overlay, and starts over with a Welcome.
  void Restart();
  void Welcome();
  absl::Status ReceiveCommand(const v1::Command& command);
  absl::Status ReceiveResume(const v1::Resume& resume);
  void Prefetch();
  bool IsReady(const Viewer& viewer, const Box& bounds) const;
  void NoteWaits();

  const Services& services_;
  const std::function<void()> on_work_;
  ResponseWriter writer_;
  const std::shared_ptr<Recorder> recorder_;
  absl::flat_hash_map<ViewerId, Time> not_ready_since_;
  std::optional<v1::Hello> hello_;
  absl::Status failure_;
  std::shared_ptr<void> scratch_client_;
  std::shared_ptr<void> overlay_client_;  // Null while it is on its scratch overlay.
  std::shared_ptr<void> opening_;         // Lives for as long as the session waits for the latest Open().
  std::shared_ptr<Overlay> overlay_;      // Null while it is being opened.
  bool has_objects_ = false;

  // Since the last Welcome.
  uint64_t epoch_ = 0;
  bool welcome_due_ = false;
  std::shared_ptr<const View> view_;  // Null if `overlay_` is.
  Brought brought_;
  bool told_of_objects_ = false;
  bool told_of_areas_ = false;
  bool more_due_ = false;                // See Command.more.
  std::shared_ptr<WorldSource> source_;  // Null until the client has resumed.

  uint64_t ram_bytes_ = 0;
  struct PrefetchJob {
    void Work() { more = prefetcher.Work(); }

    Prefetcher prefetcher;
    bool running = false;
    bool more = true;
  };
  std::shared_ptr<PrefetchJob> prefetch_;
};

}  // namespace vicinity
