#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <string>

#include "daemon/objects/object_store.h"
#include "daemon/server/loop.h"
#include "daemon/space/object_space.h"

namespace vicinity {

// Keeps a space for each overlay that has clients: passes the world's changes to it, reads its pages on a
// worker, and has it page out. Loop thread only.
class ObjectHub {
 public:
  // `loop` and `objects` must outlive it, and the loop must have ended before it does.
  ObjectHub(Loop& loop, ObjectStore& objects, std::chrono::steady_clock::duration page_out)
      : loop_(loop), objects_(objects), page_out_(page_out) {}
  ObjectHub(const ObjectHub&) = delete;
  ObjectHub& operator=(const ObjectHub&) = delete;
  ~ObjectHub();

  std::shared_ptr<ObjectSpace> SpaceOf(const std::string& overlay);

  size_t objects() const;
  size_t chunks() const;

 private:
  void ReadPage(const std::string& overlay, const std::weak_ptr<ObjectSpace>& weak);
  void Tick();

  Loop& loop_;
  ObjectStore& objects_;
  const std::chrono::steady_clock::duration page_out_;
  std::map<std::string, std::shared_ptr<ObjectSpace>> spaces_;
  bool ticking_ = false;
  size_t most_objects_ = 0;  // Since memory was last handed back.
};

}  // namespace vicinity
