// Preloaded into a daemon, it notes in the file $SYNC_LOG what a power cut would spare: "file INODE BYTES"
// once so much of a file is synced, and "name NAME" for each entry of a folder that is.
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <mutex>
#include <set>
#include <string>

namespace {

// Keeps a file open for good, so that no later one gets its inode.
void Pin(int descriptor, ino_t inode) {
  static std::mutex mutex;
  static auto* const pinned = new std::set<ino_t>;
  const std::lock_guard lock(mutex);
  if (pinned->insert(inode).second && fcntl(descriptor, F_DUPFD_CLOEXEC, 0) < 0) std::abort();
}

int SyncAndNote(const char* function, int descriptor) {
  // Only what was there before the call is sure to be synced by it.
  std::string note;
  struct stat info{};
  if (fstat(descriptor, &info) == 0 && S_ISDIR(info.st_mode)) {
    for (const auto& entry :
         std::filesystem::directory_iterator("/proc/self/fd/" + std::to_string(descriptor)))
      note += "name " + entry.path().filename().string() + "\n";
  } else {
    Pin(descriptor, info.st_ino);
    note = "file " + std::to_string(info.st_ino) + " " + std::to_string(info.st_size) + "\n";
  }
  const int result = reinterpret_cast<int (*)(int)>(dlsym(RTLD_NEXT, function))(descriptor);
  static const char* const path = std::getenv("SYNC_LOG");
  static const int log = path != nullptr ? open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600) : -1;
  if (result == 0 && write(log, note.data(), note.size()) != std::ssize(note)) std::abort();
  return result;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved.
extern "C" [[gnu::visibility("default")]] int fsync(int descriptor) {
  return SyncAndNote("fsync", descriptor);
}
extern "C" [[gnu::visibility("default")]] int fdatasync(int descriptor) {
  return SyncAndNote("fdatasync", descriptor);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
