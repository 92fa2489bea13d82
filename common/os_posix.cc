#include <dlfcn.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <spawn.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <thread>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "common/os.h"
#include "common/os_terminal.h"

namespace vicinity::os {
namespace {

// Does nothing in a process with another allocator: the daemon under a sanitizer, or any other program.
void ControlJemalloc(const char* name, void* value = nullptr, size_t size = 0) {
  using Control = int(const char*, void*, size_t*, void*, size_t);
  static auto* const control = reinterpret_cast<Control*>(dlsym(RTLD_DEFAULT, "mallctl"));
  if (control != nullptr) control(name, nullptr, nullptr, value, size);
}

namespace fs = std::filesystem;

absl::Status Failure(const char* action, const fs::path& path, int error = errno) {
  return {absl::ErrnoToStatusCode(error), absl::StrCat("Cannot ", action, " ", path.string(), ": ",
                                                       std::generic_category().message(error), ".")};
}

std::vector<char*> ArgumentPointers(const std::vector<std::string>& arguments) {
  std::vector<char*> pointers;
  pointers.reserve(arguments.size() + 1);
  for (const std::string& argument : arguments) pointers.push_back(const_cast<char*>(argument.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

// Starts a program that inherits neither the game's files nor its signal settings. Returns an errno value.
int Spawn(const std::vector<std::string>& arguments, int standard_error, pid_t& pid) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, standard_error, STDERR_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  const int error = posix_spawn(&pid, arguments[0].c_str(), &actions, &attributes,
                                ArgumentPointers(arguments).data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

// A zombie counts as gone, since a container may have nothing that reaps it, but only once its last thread
// is.
bool IsRunning(uint32_t pid) {
  std::ifstream status(absl::StrCat("/proc/", pid, "/status"));
  bool zombie = false;
  for (std::string line; std::getline(status, line);) {
    zombie = zombie || line.starts_with("State:\tZ");
    if (line.starts_with("Threads:")) return !zombie || line != "Threads:\t1";
  }
  return false;
}

}  // namespace

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

fs::path File::path() const { return absl::StrCat("/proc/self/fd/", descriptor_); }

absl::StatusOr<File> LockDirectory(const fs::path& directory) {
  File file(open(directory.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (file.get() < 0) return Failure("open", directory);
  if (flock(file.get(), LOCK_EX | LOCK_NB) == 0) return file;
  return errno == EWOULDBLOCK ? absl::AlreadyExistsError("Locked.") : Failure("lock", directory);
}

absl::StatusOr<std::string> DirectoryIdentity(const fs::path& directory) {
  struct stat info{};
  if (stat(directory.c_str(), &info) != 0) return Failure("open", directory);
  return absl::StrCat(info.st_dev, ":", info.st_ino);
}

absl::StatusOr<fs::path> PrivateRuntimeDirectory() {
  // Not $XDG_RUNTIME_DIR: a shell, a service and sudo would each look somewhere else for the same daemon.
  const char* chosen = std::getenv("VICINITY_RUNTIME_DIR");
  const fs::path directory =
      chosen != nullptr && *chosen != '\0' ? chosen : absl::StrCat("/tmp/vicinity-", geteuid());
  if (mkdir(directory.c_str(), 0700) != 0 && errno != EEXIST) return Failure("create", directory);
  struct stat info{};
  if (lstat(directory.c_str(), &info) != 0) return Failure("open", directory);
  if (!S_ISDIR(info.st_mode) || info.st_uid != geteuid() || (info.st_mode & 077) != 0) {
    return absl::PermissionDeniedError(
        absl::StrCat(directory.string(),
                     " must be a directory of yours with mode 700. Fix it, or set VICINITY_RUNTIME_DIR."));
  }
  return fs::absolute(directory);
}

absl::Status WriteFileDurably(const fs::path& path, std::string_view content) {
  const File file(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (file.get() < 0) return Failure("create", path);
  while (!content.empty()) {
    const ssize_t written = write(file.get(), content.data(), content.size());
    if (written < 0) return Failure("write", path);
    content.remove_prefix(written);
  }
  return fsync(file.get()) == 0 ? absl::OkStatus() : Failure("write", path);
}

absl::Status RenameDurably(const fs::path& from, const fs::path& to) {
  if (rename(from.c_str(), to.c_str()) != 0) return Failure("create", to);
  const File directory(open(to.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  return directory.get() >= 0 && fsync(directory.get()) == 0 ? absl::OkStatus() : Failure("write", to);
}

bool IsListening(const fs::path& socket) {
  sockaddr_un address{.sun_family = AF_UNIX};
  if (socket.native().size() >= sizeof(address.sun_path)) return false;
  socket.native().copy(address.sun_path, sizeof(address.sun_path));
  const File file(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  if (file.get() < 0) return false;
  return connect(file.get(), reinterpret_cast<sockaddr*>(&address), sizeof(address)) == 0 || errno == EAGAIN;
}

bool StandardOutputIsTerminal() { return isatty(STDOUT_FILENO) != 0; }
bool StandardErrorIsTerminal() { return isatty(STDERR_FILENO) != 0; }

uint32_t ProcessId() { return getpid(); }

fs::path FindProgram(const std::string& name) {
  std::error_code ignored;
  std::vector<fs::path> directories = {fs::read_symlink("/proc/self/exe", ignored).parent_path()};
  if (Dl_info info{}; dladdr(reinterpret_cast<void*>(&FindProgram), &info) != 0) {
    const fs::path library = fs::path(info.dli_fname).parent_path();
    if (!library.empty()) directories.insert(directories.end(), {library, library / ".." / "bin"});
  }
  if (const char* path = std::getenv("PATH")) {
    for (const auto entry : absl::StrSplit(path, ':', absl::SkipEmpty()))
      directories.emplace_back(std::string(entry));
  }
  for (const fs::path& directory : directories) {
    fs::path candidate = directory / name;
    if (fs::is_regular_file(candidate, ignored) && access(candidate.c_str(), X_OK) == 0) return candidate;
  }
  return {};
}

absl::StatusOr<std::string> StartDetached(const std::vector<std::string>& arguments,
                                          const std::function<bool()>& cancelled) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return Failure("start", arguments[0]);
  const File reader(ends[0]);
  pid_t pid = 0;
  if (const int error = Spawn(arguments, File(ends[1]).get(), pid))
    return Failure("start", arguments[0], error);

  std::string output;
  bool ended = false;
  while (!ended && !cancelled()) {
    pollfd waiting = {.fd = reader.get(), .events = POLLIN};
    if (poll(&waiting, 1, 20) <= 0) continue;
    std::array<char, 1024> buffer{};
    const ssize_t count = read(reader.get(), buffer.data(), buffer.size());
    if (count > 0) output.append(buffer.data(), count);
    ended = count == 0;
  }
  if (!ended)
    kill(pid, SIGKILL);  // Not reaped yet, so the id is still ours. A process that has detached lives on.
  while (waitpid(pid, nullptr, 0) < 0 && errno == EINTR) {
  }
  if (!ended) return absl::CancelledError(absl::StrCat("Gave up waiting for ", arguments[0], " to start."));
  return output;
}

absl::Status Detach() {
  const pid_t pid = fork();
  if (pid < 0) return Failure("start", "a background process");
  if (pid > 0) _exit(0);
  setsid();
  return chdir("/") == 0 ? absl::OkStatus() : Failure("enter", "/");
}

void FinishDetach(const fs::path& log) {
  File file(open(log.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
  if (file.get() < 0) file = File(open("/dev/null", O_WRONLY | O_CLOEXEC));
  if (file.get() >= 0) dup2(file.get(), STDERR_FILENO);
}

absl::Status ReplaceProcess(const std::vector<std::string>& arguments) {
  execv(arguments[0].c_str(), ArgumentPointers(arguments).data());
  return Failure("start", arguments[0]);
}

bool WaitForExit(uint32_t pid, std::chrono::milliseconds timeout) {
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  while (IsRunning(pid)) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  return true;
}

void PrepareServerProcess() {
  if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
  }
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  // Without its own thread, an idle process would keep what it has freed. A fork ends that thread.
  bool on = true;
  ControlJemalloc("background_thread", &on, sizeof(on));
}

Signal::Signal() {
  static_assert(sizeof(sem_t) <= sizeof(state_));
  sem_init(reinterpret_cast<sem_t*>(state_.data()), 0, 0);
}

Signal::~Signal() { sem_destroy(reinterpret_cast<sem_t*>(state_.data())); }

void Signal::Notify() {
  auto* semaphore = reinterpret_cast<sem_t*>(state_.data());
  if (int pending = 0; sem_getvalue(semaphore, &pending) != 0 || pending <= 0) sem_post(semaphore);
}

void Signal::WaitFor(std::chrono::milliseconds timeout) {
  const std::chrono::nanoseconds end = std::chrono::steady_clock::now().time_since_epoch() + timeout;
  const timespec deadline = {end.count() / 1'000'000'000, end.count() % 1'000'000'000};
  sem_clockwait(reinterpret_cast<sem_t*>(state_.data()), CLOCK_MONOTONIC, &deadline);
}

uint64_t PhysicalMemoryBytes() {
  return static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
}

uint64_t ResidentMemoryBytes() {
  uint64_t mapped = 0;
  uint64_t resident = 0;
  std::ifstream("/proc/self/statm") >> mapped >> resident;
  return resident * sysconf(_SC_PAGESIZE);
}

void TrimMemory() {
  ControlJemalloc("thread.tcache.flush");
  ControlJemalloc("arena.4096.purge");  // The number stands for all.
}

void NameThread(const char* name) { pthread_setname_np(pthread_self(), name); }

void LowerThreadPriority() { setpriority(PRIO_PROCESS, gettid(), 10); }

void WakeWithoutPreempting() {
  const sched_param none{};
  pthread_setschedparam(pthread_self(), SCHED_BATCH, &none);
}

}  // namespace vicinity::os
